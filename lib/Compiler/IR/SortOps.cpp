//===- SortOps.cpp - Sorting and selection --------------------------------===//

#include "Compiler/IR/SortOps.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tospirv;

#define GET_OP_CLASSES
#include "Compiler/IR/SortOps.cpp.inc"

void ToSPIRVDialect::registerSortOps() {
  addOperations<
#define GET_OP_LIST
#include "Compiler/IR/SortOps.cpp.inc"
      >();
}

/// The largest tile or workgroup. With the loops that go with it, such a tile
/// is well within what any driver lets an invocation run.
static constexpr int64_t kMaxStrategySize = 1024;

LogicalResult SortingAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                  int64_t tile, int64_t invocations,
                                  bool staged) {
  if (std::min(tile, invocations) < 1 ||
      std::max(tile, invocations) > kMaxStrategySize)
    return emitError() << "the tile and the invocations must be from 1 to "
                       << kMaxStrategySize;
  if (staged && !llvm::isPowerOf2_64(invocations))
    return emitError() << "the invocations of a staged sort must be a power "
                          "of two";
  return success();
}

static LogicalResult verifyComparator(Operation *op, ValueRange inputs) {
  Block &comparator = op->getRegion(0).front();
  SmallVector<Type> entry = llvm::map_to_vector(
      inputs, [](Value input) { return getElementTypeOrSelf(input); });
  if (!llvm::equal(comparator.getArgumentTypes(),
                   llvm::concat<Type>(entry, entry)))
    return op->emitOpError("needs a comparator that takes an element of each "
                           "input, and then another of each");
  auto yield = dyn_cast<YieldOp>(comparator.back());
  if (!yield || yield->getNumOperands() != 1 ||
      !yield->getOperand(0).getType().isSignlessInteger(1))
    return op->emitOpError("must end with a tospirv.yield of one i1");
  for (Operation &inner : comparator)
    if (!isMemoryEffectFree(&inner))
      return inner.emitOpError("has effects, which a comparator cannot");
  return success();
}

/// Verifies what all the ops of this file have in common.
template <typename Op>
static LogicalResult verifySorting(Op op) {
  ValueRange inputs = op.getInputs();
  if (inputs.empty() || failed(verifyCompatibleShapes(inputs.getTypes())))
    return op.emitOpError("needs one or more inputs of the same shape");
  uint64_t dimension = op.getDimension();
  if (dimension >=
      cast<RankedTensorType>(inputs[0].getType()).getShape().size())
    return op.emitOpError("has a dimension that its inputs lack");

  auto suits = [&](Value input, Value result) {
    auto from = cast<RankedTensorType>(input.getType());
    auto to = cast<RankedTensorType>(result.getType());
    auto shape = llvm::to_vector(from.getShape());
    if (from.getRank() == to.getRank())
      shape[dimension] = to.getDimSize(dimension);
    return to == from.clone(shape);
  };
  if (!llvm::all_of_zip(inputs, op.getResults(), suits) ||
      failed(verifyCompatibleShapes(op->getResultTypes())))
    return op.emitOpError("needs a result for each input, of the same type but "
                          "for a common size in the sorted dimension");
  Attribute strategy = op->getAttr(StrategyAttr::kAttrName);
  if (strategy && !isa<SortingAttr>(strategy))
    return op.emitOpError("can only have a #tospirv.sorting as its strategy");
  return verifyComparator(op, inputs);
}

LogicalResult SortOp::verifyRegions() { return verifySorting(*this); }
LogicalResult SortRunsOp::verifyRegions() { return verifySorting(*this); }
LogicalResult MergeRunsOp::verifyRegions() { return verifySorting(*this); }

LogicalResult TopKOp::verifyRegions() {
  if (failed(verifySorting(*this)))
    return failure();
  for (auto [input, result] : llvm::zip_equal(getInputs(), getResults())) {
    int64_t length =
        cast<ShapedType>(input.getType()).getDimSize(getDimension());
    int64_t count =
        cast<ShapedType>(result.getType()).getDimSize(getDimension());
    if (ShapedType::isStatic(length) && count > length)
      return emitOpError() << "cannot take " << count << " entries of "
                           << length;
  }
  return success();
}
