//===- ExposeAccesses.cpp - One form for each access and counter ----------===//
//
// Guarding an access takes an index and a size to compare. A vector transfer
// hides many indices and perhaps a mask, and a proof cannot see that
// `gpu.thread_id x` and an argument of the launch are one value. This file
// removes both obstacles before GuardFaults looks at a kernel.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Placement/ExposeAccesses.h"

#include "Compiler/Analysis/Prover.h"
#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/IR/Views.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "IRUtils/Rewriting.h"
#include "IRUtils/Vectors.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tospirv;

/// Replaces the ops that ask for an id with the launch's own argument, and
/// those that ask for a size with the operand that the host gives.
static void unifyLaunchValues(gpu::LaunchOp launch) {
  auto toArray = [](gpu::KernelDim3 values) {
    return std::array{values.x, values.y, values.z};
  };
  std::array workgroups = toArray(launch.getBlockIds()),
             invocations = toArray(launch.getThreadIds()),
             gridSizes = toArray(launch.getGridSizeOperandValues()),
             workgroupSizes = toArray(launch.getBlockSizeOperandValues());
  for (auto [argument, operand] :
       llvm::zip(toArray(launch.getGridSize()), gridSizes))
    argument.replaceAllUsesWith(operand);
  for (auto [argument, operand] :
       llvm::zip(toArray(launch.getBlockSize()), workgroupSizes))
    argument.replaceAllUsesWith(operand);
  launch.walk([&](Operation *op) {
    IRRewriter rewriter(op);
    auto along = [](auto query, const std::array<Value, 3> &values) {
      return values[static_cast<size_t>(query.getDimension())];
    };
    Value same =
        TypeSwitch<Operation *, Value>(op)
            .Case([&](gpu::BlockIdOp id) { return along(id, workgroups); })
            .Case([&](gpu::ThreadIdOp id) { return along(id, invocations); })
            .Case([&](gpu::GridDimOp size) { return along(size, gridSizes); })
            .Case([&](gpu::BlockDimOp size) {
              return along(size, workgroupSizes);
            })
            .Case([&](gpu::GlobalIdOp id) {
              return IndexArithmetic(rewriter, id.getLoc())
                  .linearize(along(id, invocations), along(id, workgroups),
                             along(id, workgroupSizes));
            })
            .Default(Value());
    if (same)
      rewriter.replaceOp(op, same);
  });
}

/// The indices of a gather or a scatter may run on from one row of its memref
/// into the next, which a check of each dimension would refuse. So a contiguous
/// memref is replaced with a one-dimensional view of itself.
template <typename Op>
static void joinRows(Op op) {
  auto type = dyn_cast<MemRefType>(op.getBase().getType());
  if (!type || type.getRank() < 2 ||
      !type.areTrailingDimsContiguous(type.getRank()))
    return;
  OpBuilder builder(op);
  if (auto mask = dyn_cast<vector::MaskOp>(op->getParentOp()))
    builder.setInsertionPoint(mask);
  IndexArithmetic math(builder, op.getLoc());
  Layout layout = ShapeResolver().getLayout(op.getBase());
  Value start =
      math.linearize(math.constant(0), op.getOffsets(), layout.strides);
  layout.sizes = {math.product(layout.sizes)};
  layout.strides = {math.constant(1)};
  auto row = MemRefType::get(
      ShapedType::kDynamic, type.getElementType(),
      builder.getAttr<StridedLayoutAttr>(ShapedType::kDynamic, 1),
      type.getMemorySpace());
  op.getBaseMutable().set(buildView(builder, op.getLoc(), row, layout));
  op.getOffsetsMutable().assign(start);
}

/// The expansion of a masked reduction puts the neutral value in the lanes that
/// are off. For `index` it would take that of 32 bits, such as 2^31 - 1 for a
/// minimum, which is not neutral for 64. So such a reduction is done in i64.
static void widenMaskedReduction(vector::ReductionOp op) {
  auto mask = dyn_cast<vector::MaskOp>(op->getParentOp());
  if (!mask || !op.getType().isIndex() || op.getAcc())
    return;
  ImplicitLocOpBuilder builder(op.getLoc(), mask);
  Type i64 = builder.getI64Type();
  op.getVectorMutable().set(arith::IndexCastOp::create(
      builder, op.getSourceVectorType().clone(i64), op.getVector()));
  op.getResult().setType(i64);
  Value result = mask.getResult(0);
  result.setType(i64);
  builder.setInsertionPointAfter(mask);
  auto index =
      arith::IndexCastOp::create(builder, builder.getIndexType(), result);
  result.replaceAllUsesExcept(index, index);
}

/// Whether `op` is a vector op that accesses memory, has a mask, or makes each
/// element of its result from only some elements of its operands. Which
/// elements are accessed, and which faulty ones are used, shows only in its
/// expansion.
static bool needsExpansion(Operation *op) {
  // Such a vector is left for the conversion to SPIR-V, which refuses it with a
  // clear error.
  auto isTooLong = [](Type type) {
    return isa<VectorType>(type) && !canTakeApart(cast<VectorType>(type));
  };
  if (!isa_and_present<vector::VectorDialect>(op->getDialect()) ||
      llvm::any_of(op->getOperandTypes(), isTooLong) ||
      llvm::any_of(op->getResultTypes(), isTooLong))
    return false;
  return isa<vector::ContractionOp, vector::MaskOp, vector::MultiDimReductionOp,
             vector::OuterProductOp, vector::ScanOp>(op) ||
         llvm::any_of(op->getOperandTypes(), llvm::IsaPred<MemRefType>);
}

/// Marks as in bounds each dimension of a transfer that is proved to be. Its
/// expansion then has no branch for the end of the memref.
static void markTransfersInBounds(Operation *owner) {
  ShapeResolver shapes;
  Ranges ranges(shapes);
  owner->walk([&](VectorTransferOpInterface op) {
    OpBuilder builder(op);
    if (auto mask = dyn_cast<vector::MaskOp>(op->getParentOp()))
      builder.setInsertionPoint(mask);
    IndexArithmetic math(builder, op.getLoc());
    SmallVector<bool> inBounds = op.getInBoundsValues();
    for (auto [dim, isInside, expr] :
         llvm::enumerate(inBounds, op.getPermutationMap().getResults())) {
      auto source = dyn_cast<AffineDimExpr>(expr);
      if (isInside || !source)
        continue;
      Value last =
          math.add(op.getIndices()[source.getPosition()],
                   math.constant(op.getVectorType().getDimSize(dim) - 1));
      Value size = shapes.getSizes(op.getBase())[source.getPosition()];
      isInside = prove(ranges, {arith::CmpIPredicate::ult, last, size}, op);
    }
    op->setAttr(op.getInBoundsAttrName(), builder.getBoolArrayAttr(inBounds));
  });
}

/// Whether `op` makes a mask. Once that is expanded, a masked access is in a
/// branch on comparisons, from which its bounds can be proved.
static bool makesMask(Operation *op) {
  return isa<vector::ConstantMaskOp, vector::CreateMaskOp>(op) &&
         canTakeApart(cast<VectorType>(op->getResult(0).getType()));
}

/// Expands the ops under `owner` that pass `test`, which are of one dialect,
/// with the patterns that the conversion to SPIR-V would apply later anyway.
/// Those leave each row of a vector access whole, as a run.
static void expand(Operation *owner, bool (*test)(Operation *),
                   GreedyRewriteStrictness strictness) {
  SmallVector<Operation *> ops;
  owner->walk([&](Operation *op) {
    if (test(op))
      ops.push_back(op);
  });
  if (ops.empty())
    return;
  MLIRContext *context = owner->getContext();
  RewritePatternSet patterns(context);
  if (auto *interface =
          dyn_cast<ConvertToSPIRVPatternInterface>(ops.front()->getDialect()))
    interface->populateExpansionPatterns(
        spirv::TargetEnv(spirv::getDefaultTargetEnv(context)), patterns);
  (void)rewriteGreedily(ops, std::move(patterns),
                        GreedyRewriteConfig().setStrictness(strictness));
}

void tospirv::exposeAccesses(Operation *owner) {
  if (auto launch = dyn_cast<gpu::LaunchOp>(owner))
    unifyLaunchValues(launch);
  owner->walk([](vector::GatherOp op) { joinRows(op); });
  owner->walk([](vector::ScatterOp op) { joinRows(op); });
  owner->walk(widenMaskedReduction);
  markTransfersInBounds(owner);
  // All other Linalg ops in a kernel are loops by now.
  expand(
      owner, [](Operation *op) { return isa<linalg::SoftmaxOp>(op); },
      GreedyRewriteStrictness::ExistingOps);
  expand(owner, makesMask, GreedyRewriteStrictness::ExistingAndNewOps);
  expand(owner, needsExpansion, GreedyRewriteStrictness::ExistingOps);
}
