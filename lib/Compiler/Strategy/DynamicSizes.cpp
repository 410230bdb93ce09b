//===- DynamicSizes.cpp - What a kernel may assume of its sizes -----------===//

#include "Compiler/Strategy/DynamicSizes.h"

#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/IR/Views.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "mlir/IR/Verifier.h"
#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/Threading.h"

using namespace mlir;
using namespace mlir::tospirv;

Value SizeSet::buildTest(OpBuilder &builder, Location loc, Value size) const {
  using Predicate = arith::CmpIPredicate;
  IndexArithmetic math(builder, loc);
  Value holds = arith::ConstantIntOp::create(builder, loc, 1, /*width=*/1);
  auto require = [&](Predicate predicate, Value lhs, int64_t rhs) {
    holds = builder.createOrFold<arith::AndIOp>(
        loc,
        builder.createOrFold<arith::CmpIOp>(loc, predicate, lhs,
                                            math.constant(rhs)),
        holds);
  };
  if (isSingle()) {
    require(Predicate::eq, size, min);
    return holds;
  }
  if (min > 0)
    require(Predicate::sge, size, min);
  if (max < kMaxSize)
    require(Predicate::sle, size, max);
  if (divisor > 1)
    require(Predicate::eq, math.rem(size, math.constant(divisor)), 0);
  return holds;
}

//===----------------------------------------------------------------------===//
// Finding the sizes
//===----------------------------------------------------------------------===//

namespace {
class SizeFinder {
public:
  explicit SizeFinder(func::FuncOp body);

  /// Returns the positions in `sizes` of those that `value` is computed from.
  SmallVector<size_t> findSources(Value value);

  ShapeResolver shapes;
  SmallVector<DynamicSize, 0> sizes;

private:
  std::optional<size_t> findOrAdd(Value value);

  llvm::EquivalenceClasses<void *> equal;
  /// By the leader of each class that has an argument.
  DenseMap<void *, size_t> positions;
};
} // namespace

SizeFinder::SizeFinder(func::FuncOp body) {
  for (auto op : llvm::to_vector(body.getOps<linalg::GenericOp>())) {
    SmallVector<Value> loops = shapes.getLoopSizes(op);
    for (OpOperand &operand : op->getOpOperands())
      for (auto [dim, expr] :
           llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults()))
        if (auto loop = dyn_cast<AffineDimExpr>(expr))
          equal.unionSets(
              loops[loop.getPosition()].getAsOpaquePointer(),
              shapes.getSizes(operand.get())[dim].getAsOpaquePointer());
  }
}

/// Returns the size that `value` equals, if any argument does.
std::optional<size_t> SizeFinder::findOrAdd(Value value) {
  void *leader = equal.getOrInsertLeaderValue(value.getAsOpaquePointer());
  if (auto known = positions.find(leader); known != positions.end())
    return known->second;
  DynamicSize size;
  for (void *pointer : equal.members(leader)) {
    Value member = Value::getFromOpaquePointer(pointer);
    if (auto argument = dyn_cast<BlockArgument>(member))
      size.arguments.push_back(argument.getArgNumber());
    else if (std::optional<int64_t> constant = getConstantIntValue(member))
      size.constant = constant;
  }
  if (size.arguments.empty())
    return std::nullopt;
  llvm::sort(size.arguments);
  sizes.push_back(std::move(size));
  return positions[leader] = sizes.size() - 1;
}

SmallVector<size_t> SizeFinder::findSources(Value value) {
  SmallVector<size_t> sources;
  SetVector<Value> parts;
  parts.insert(value);
  for (size_t next = 0; next < parts.size(); ++next) {
    Operation *op = parts[next].getDefiningOp();
    if (std::optional<size_t> position = findOrAdd(parts[next]))
      sources.push_back(*position);
    else if (isa<arith::AddIOp, arith::MulIOp>(op))
      parts.insert_range(op->getOperands());
  }
  return sources;
}

SmallVector<DynamicSize, 0> tospirv::unifyDynamicSizes(KernelOp kernel) {
  func::FuncOp body = kernel.getBodyFunction();
  SizeFinder finder(body);
  for (auto [loop, size] :
       llvm::enumerate(finder.shapes.getLoopSizes(kernel.getRoot())))
    for (size_t source : finder.findSources(size))
      finder.sizes[source].loops.push_back(loop);
  for (Operation *op : llvm::to_vector(llvm::make_pointer_range(body.front())))
    for (Value operand : op->getOperands())
      if (isa<RankedTensorType>(operand.getType()))
        for (Value size : finder.shapes.getSizes(operand))
          for (size_t source : finder.findSources(size))
            finder.sizes[source].isPadded |= isa<tensor::PadOp>(op);

  for (const DynamicSize &size : finder.sizes)
    for (unsigned other : llvm::drop_begin(size.arguments))
      body.getArgument(other).replaceAllUsesWith(
          body.getArgument(size.arguments.front()));
  eraseDeadOps(body);
  return std::move(finder.sizes);
}

//===----------------------------------------------------------------------===//
// Assuming them
//===----------------------------------------------------------------------===//

/// Gives the users of `size` a value that equals it if it is in `set`, and from
/// whose arithmetic `IndexBuilder` reads that set.
static void restate(BlockArgument size, const SizeSet &set) {
  SmallVector<OpOperand *> uses =
      llvm::to_vector(llvm::make_pointer_range(size.getUses()));
  auto builder = OpBuilder::atBlockBegin(size.getOwner());
  IndexArithmetic math(builder, size.getLoc());
  Value restated = math.constant(set.min);
  if (!set.isSingle()) {
    Value divisor = math.constant(set.divisor);
    // These two are not folded, since only the pair is recognized.
    Value quotient = arith::MaxUIOp::create(
        builder, size.getLoc(), math.div(size, divisor),
        math.constant(llvm::divideCeilSigned(set.min, set.divisor)));
    quotient = arith::MinUIOp::create(builder, size.getLoc(), quotient,
                                      math.constant(set.max / set.divisor));
    restated = math.mul(quotient, divisor);
  }
  for (OpOperand *use : uses)
    use->set(restated);
}

/// Gives the result of `op` its `layout`, if the op is one that must also state
/// the static sizes of its result in another way. Returns whether it is.
static bool rebuild(Operation *op, ShapedType type, const Layout &layout) {
  IRRewriter rewriter(op);
  Location loc = op->getLoc();
  Value rebuilt;
  if (isa<tensor::EmptyOp>(op)) {
    rebuilt =
        buildEmpty(rewriter, loc, cast<RankedTensorType>(type), layout.sizes);
  } else if (isa<memref::ReinterpretCastOp>(op)) {
    rebuilt = buildView(rewriter, loc, cast<MemRefType>(type), layout);
  } else if (isTensorReshape(op)) {
    rebuilt =
        ReshapeOp::create(rewriter, loc, type, op->getOperand(0), layout.sizes);
  } else if (auto slice = dyn_cast<tensor::ExtractSliceOp>(op)) {
    SmallVector<OpFoldResult> sizes = slice.getMixedSizes();
    (void)foldDynamicOffsetSizeList(sizes);
    rebuilt = tensor::ExtractSliceOp::create(
        rewriter, loc, cast<RankedTensorType>(type), slice.getSource(),
        slice.getMixedOffsets(), sizes, slice.getMixedStrides());
  } else {
    return false;
  }
  rewriter.replaceOp(op, rebuilt);
  return true;
}

/// Moves the constant sizes of each array in `body` into its type.
static void refineTypes(func::FuncOp body) {
  struct Refinement {
    Operation *op;
    SmallVector<Type> operandTypes;
    SmallVector<SmallVector<Value>, 2> operandSizes;
    SmallVector<Layout, 1> results;
  };
  // A resolver cannot be used once ops are erased, so it is asked first.
  SmallVector<Refinement, 0> refinements;
  ShapeResolver shapes;
  for (Operation *op :
       llvm::to_vector(llvm::make_pointer_range(body.front()))) {
    if (op->getNumResults() == 0 ||
        !llvm::all_of(op->getResultTypes(), llvm::IsaPred<ShapedType>))
      continue;
    Refinement &refinement = refinements.emplace_back(
        Refinement{op, llvm::to_vector(op->getOperandTypes()), {}, {}});
    for (Value operand : op->getOperands())
      refinement.operandSizes.emplace_back(isa<TensorType>(operand.getType())
                                               ? shapes.getSizes(operand)
                                               : ArrayRef<Value>());
    for (Value result : op->getResults())
      refinement.results.push_back(shapes.getLayout(result));
  }

  for (auto &[op, operandTypes, operandSizes, results] : refinements) {
    SmallVector<ShapedType> types;
    for (auto [result, layout] : llvm::zip_equal(op->getResults(), results))
      types.push_back(
          cast<ShapedType>(result.getType())
              .clone(getTensorType(layout.sizes, result).getShape()));
    if (rebuild(op, types.front(), results.front()))
      continue;
    if (isa<AsTensorOp, linalg::GenericOp, tensor::ConcatOp, tensor::PadOp>(
            op)) {
      for (auto [result, type] : llvm::zip_equal(op->getResults(), types))
        result.setType(type);
      continue;
    }
    // Any other op may have rules of its own for its types. So it keeps them,
    // between reshapes that cost nothing.
    OpBuilder builder(op);
    for (auto [operand, type, sizes] :
         llvm::zip_equal(op->getOpOperands(), operandTypes, operandSizes))
      if (isa<TensorType>(type) && operand.get().getType() != type)
        operand.set(ReshapeOp::create(builder, op->getLoc(), type,
                                      operand.get(), sizes));
    builder.setInsertionPointAfter(op);
    for (auto [result, type, layout] :
         llvm::zip_equal(op->getResults(), types, results)) {
      if (!isa<TensorType>(type) || result.getType() == type)
        continue;
      auto reshape =
          ReshapeOp::create(builder, op->getLoc(), type, result, layout.sizes);
      result.replaceAllUsesExcept(reshape, reshape);
    }
  }
}

/// Verifies `op` without reporting what is wrong with it. Handlers belong to
/// the context, so this one must leave other threads' diagnostics alone.
static LogicalResult verifyQuietly(Operation *op) {
  ScopedDiagnosticHandler quiet(
      op->getContext(), [thread = llvm::get_threadid()](Diagnostic &) {
        return success(thread == llvm::get_threadid());
      });
  return verify(op);
}

LogicalResult tospirv::assumeSizes(KernelOp kernel, ArrayRef<DynamicSize> sizes,
                                   ArrayRef<SizeSet> sets) {
  func::FuncOp body = kernel.getBodyFunction();
  for (auto [size, set] : llvm::zip_equal(sizes, sets))
    if (set != SizeSet())
      restate(body.getArgument(size.arguments.front()), set);
  if (llvm::any_of(sets, std::mem_fn(&SizeSet::isSingle)))
    refineTypes(body);
  eraseDeadOps(body);
  // With static sizes, a verifier refuses what the host would have asserted,
  // such as a slice that is out of bounds.
  return verifyQuietly(body);
}
