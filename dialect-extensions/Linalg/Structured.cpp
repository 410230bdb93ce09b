//===- Structured.cpp - Structured ops on buffers as loops ----------------===//
//
// A *structured* op, such as `linalg.generic`, `linalg.fill` or a named
// convolution, is a nest of loops around a body on scalars. Upstream's lowering
// to loops stores each partial result of a reduction and loads it again, which
// a driver can seldom undo, and which takes two atomics if the element is part
// of a word. Here the innermost reduction loops carry the partial result:
//
//   linalg.matvec ins(%a, %x) outs(%y)
//
// becomes
//
//   scf.for %i = %c0 to %rows step %c1 {
//     %initial = memref.load %y[%i]
//     %sum = scf.for %j = %c0 to %columns step %c1 iter_args(%s = %initial) {
//       ...
//     }
//     memref.store %sum, %y[%i]
//   }
//
// The order of the iterations and the type of the partial result stay as they
// are, so each step rounds or wraps as it would in memory.
//
//===----------------------------------------------------------------------===//

#include "Patterns.h"

#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "IRUtils/Blocks.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::tospirv;
using linalg::LinalgOp;

//===----------------------------------------------------------------------===//
// Which loops may carry the results
//===----------------------------------------------------------------------===//

static Value getViewedMemory(Value memref) {
  while (auto view = memref.getDefiningOp<ViewLikeOpInterface>())
    memref = view.getViewSource();
  return memref;
}

/// Returns the descriptor set and binding of `memory`, if it is a buffer
/// argument of a shader that may share its bytes only with that binding.
static std::optional<std::pair<uint32_t, uint32_t>>
getExclusiveBinding(Value memory, const spirv::TargetEnv &targetEnv) {
  auto argument = dyn_cast<BlockArgument>(memory);
  if (!argument || !argument.getOwner()->isEntryBlock() ||
      !targetEnv.allows(spirv::Capability::Shader) ||
      targetEnv.allows(spirv::Capability::PhysicalStorageBufferAddresses))
    return std::nullopt;
  auto kernel =
      dyn_cast<FunctionOpInterface>(argument.getOwner()->getParentOp());
  unsigned index = argument.getArgNumber();
  if (!kernel || !kernel->hasAttr(spirv::getEntryPointABIAttrName()) ||
      index >= kernel.getNumArguments() ||
      kernel.getArgAttr(index, kAliasedAttrName))
    return std::nullopt;
  if (auto abi = kernel.getArgAttrOfType<spirv::InterfaceVarABIAttr>(
          index, spirv::getInterfaceVarABIAttrName()))
    return {{abi.getDescriptorSet(), abi.getBinding()}};
  return {{0, index}};
}

/// Whether two memrefs are known to be views of different memory.
static bool areDisjoint(Value a, Value b, const spirv::TargetEnv &targetEnv) {
  a = getViewedMemory(a);
  b = getViewedMemory(b);
  auto isOwned = [](Value memory) {
    return isa_and_present<memref::AllocOp, memref::AllocaOp>(
        memory.getDefiningOp());
  };
  auto first = getExclusiveBinding(a, targetEnv);
  auto second = getExclusiveBinding(b, targetEnv);
  if (first && second)
    return first != second;
  return a != b && (first || isOwned(a)) && (second || isOwned(b));
}

/// Returns how many of the innermost loops of `op` can carry its results. Those
/// loops must stay on one element of each output, and nothing else in them may
/// access that element.
static unsigned countCarryingLoops(LinalgOp op,
                                   const spirv::TargetEnv &targetEnv) {
  if (!llvm::all_of(*op.getBlock(), [](Operation &inner) {
        return isMemoryEffectFree(&inner);
      }))
    return 0;
  unsigned first = 0;
  for (OpOperand &output : op.getDpsInitsMutable()) {
    for (OpOperand &other : op->getOpOperands())
      if (&other != &output && isa<MemRefType>(other.get().getType()) &&
          !areDisjoint(output.get(), other.get(), targetEnv))
        return 0;
    for (unsigned loop : llvm::seq(op.getNumLoops()))
      if (op.getMatchingIndexingMap(&output).isFunctionOfDim(loop))
        first = std::max(first, loop + 1);
  }
  return op.getNumLoops() - first;
}

//===----------------------------------------------------------------------===//
// The loops
//===----------------------------------------------------------------------===//

bool tospirv::hasInvalidDivisor(LinalgOp op) {
  bool found = false;
  for (AffineMap map : op.getIndexingMapsArray())
    for (AffineExpr result : map.getResults())
      result.walk([&](AffineExpr expr) {
        auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
        if (!binary || expr.getKind() == AffineExprKind::Add ||
            expr.getKind() == AffineExprKind::Mul)
          return;
        auto divisor = dyn_cast<AffineConstantExpr>(binary.getRHS());
        found |= divisor && divisor.getValue() <= 0;
      });
  return found;
}

/// Builds the number of iterations of `loop`. Each operand that the loop
/// indexes could tell it. The size of an argument has to come from the host, so
/// this prefers a static size, and then that of a view.
static Value buildTripCount(ImplicitLocOpBuilder &b, LinalgOp op,
                            unsigned loop) {
  Value source;
  unsigned sourceDim = 0;
  for (OpOperand &operand : op->getOpOperands()) {
    auto type = dyn_cast<MemRefType>(operand.get().getType());
    std::optional<unsigned> dim =
        op.getMatchingIndexingMap(&operand).getResultPosition(
            b.getAffineDimExpr(loop));
    if (!type || !dim)
      continue;
    if (!type.isDynamicDim(*dim))
      return arith::ConstantIndexOp::create(b, type.getDimSize(*dim));
    if (!source || isa<BlockArgument>(source)) {
      source = operand.get();
      sourceDim = *dim;
    }
  }
  return b.createOrFold<memref::DimOp>(source, sourceDim);
}

/// Moves the insertion point into a branch that is taken only if each of
/// `counts` is positive. Without it, an empty reduction would still load and
/// store its output. Lavapipe also performs some of the loads in a loop that
/// has no iterations, and the address of an empty tile need not be valid.
static void skipIfEmpty(ImplicitLocOpBuilder &b, ArrayRef<Value> counts,
                        Value zero) {
  Value hasWork;
  for (Value count : counts) {
    if (getConstantIntValue(count).value_or(0) > 0)
      continue;
    Value isPositive =
        arith::CmpIOp::create(b, arith::CmpIPredicate::sgt, count, zero);
    hasWork =
        hasWork ? arith::AndIOp::create(b, hasWork, isPositive) : isPositive;
  }
  if (hasWork)
    b.setInsertionPoint(scf::IfOp::create(b, hasWork).thenYield());
}

namespace {

/// Builds the loops of one op, and moves its body into them.
class LoopBuilder {
public:
  LoopBuilder(LinalgOp op, PatternRewriter &rewriter)
      : op(op), rewriter(rewriter), loc(op.getLoc()) {}

  void build(unsigned numCarryingLoops);

private:
  /// Builds the indices of the element of `operand` in the current iteration.
  SmallVector<Value> buildIndices(OpOperand &operand);
  Value buildElement(OpOperand &operand);
  /// Builds one iteration, and returns the new elements of the outputs.
  SmallVector<Value> buildIteration(ValueRange oldResults);

  LinalgOp op;
  PatternRewriter &rewriter;
  Location loc;
  /// The counters of the loops that have been entered, outermost first.
  SmallVector<Value> counters;
};

} // namespace

SmallVector<Value> LoopBuilder::buildIndices(OpOperand &operand) {
  return llvm::map_to_vector(
      op.getMatchingIndexingMap(&operand).getResults(), [&](AffineExpr expr) {
        return affine::expandAffineExpr(rewriter, loc, expr, counters, {});
      });
}

Value LoopBuilder::buildElement(OpOperand &operand) {
  if (!isa<MemRefType>(operand.get().getType()))
    return operand.get();
  return memref::LoadOp::create(rewriter, loc, operand.get(),
                                buildIndices(operand));
}

SmallVector<Value> LoopBuilder::buildIteration(ValueRange oldResults) {
  SmallVector<Value> arguments;
  for (OpOperand *operand : op.getOpOperandsMatchingBBargs())
    arguments.push_back(
        op.isDpsInit(operand)
            ? oldResults[operand->getOperandNumber() - op.getNumDpsInputs()]
            : buildElement(*operand));
  for (auto index :
       llvm::make_early_inc_range(op.getBlock()->getOps<linalg::IndexOp>()))
    rewriter.replaceOp(index, counters[index.getDim()]);
  return inlineBlock(rewriter, *op.getBlock(), arguments);
}

void LoopBuilder::build(unsigned numCarryingLoops) {
  ImplicitLocOpBuilder b(loc, rewriter);
  Value zero = arith::ConstantIndexOp::create(b, 0);
  Value one = arith::ConstantIndexOp::create(b, 1);
  SmallVector<Value> counts;
  for (unsigned loop : llvm::seq(op.getNumLoops()))
    counts.push_back(buildTripCount(b, op, loop));
  skipIfEmpty(b, counts, zero);

  for (Value count : ArrayRef(counts).drop_back(numCarryingLoops)) {
    auto loop = scf::ForOp::create(b, zero, count, one);
    counters.push_back(loop.getInductionVar());
    b.setInsertionPointToStart(loop.getBody());
  }
  rewriter.restoreInsertionPoint(b.saveInsertionPoint());

  // Where the body ignores an output's old element, the load is dead, and the
  // driver of the rewrite erases it.
  SmallVector<memref::LoadOp> loads;
  SmallVector<Value> results;
  for (OpOperand &output : op.getDpsInitsMutable()) {
    results.push_back(buildElement(output));
    loads.push_back(results.back().getDefiningOp<memref::LoadOp>());
  }

  SmallVector<scf::ForOp> carrying;
  for (Value count : ArrayRef(counts).take_back(numCarryingLoops)) {
    auto loop = scf::ForOp::create(rewriter, loc, zero, count, one, results);
    carrying.push_back(loop);
    counters.push_back(loop.getInductionVar());
    results = llvm::to_vector_of<Value>(loop.getRegionIterArgs());
    rewriter.setInsertionPointToStart(loop.getBody());
  }
  results = buildIteration(results);
  for (scf::ForOp loop : llvm::reverse(carrying)) {
    scf::YieldOp::create(rewriter, loc, results);
    results = loop.getResults();
    rewriter.setInsertionPointAfter(loop);
  }

  for (auto [result, load] : llvm::zip_equal(results, loads))
    memref::StoreOp::create(rewriter, loc, result, load.getMemref(),
                            load.getIndices());
}

namespace {

struct ExpandStructuredOp final : OpInterfaceRewritePattern<LinalgOp> {
  ExpandStructuredOp(const spirv::TargetEnv &targetEnv)
      : OpInterfaceRewritePattern(targetEnv.getContext()),
        targetEnv(targetEnv) {}

  LogicalResult matchAndRewrite(LinalgOp op,
                                PatternRewriter &rewriter) const override {
    if (!op.hasPureBufferSemantics() || hasInvalidDivisor(op))
      return failure();
    LoopBuilder(op, rewriter)
        .build(op.getNumDpsInits() == 0 ? 0
                                        : countCarryingLoops(op, targetEnv));
    rewriter.eraseOp(op);
    return success();
  }

  spirv::TargetEnv targetEnv;
};

} // namespace

void tospirv::populateStructuredOpExpansion(const spirv::TargetEnv &targetEnv,
                                            RewritePatternSet &patterns) {
  patterns.add<ExpandStructuredOp>(targetEnv);
}
