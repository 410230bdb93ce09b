//===- RowTracker.cpp - Follow rows through a kernel ----------------------===//

#include "Compiler/Analysis/RowTracker.h"

#include "Compiler/Analysis/Reductions.h"
#include "Compiler/IR/Views.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::tospirv;

RowTracker::RowTracker(linalg::GenericOp root) : root(root) {
  track(root, placeRoot(root));
}

RowTracker::RowMap RowTracker::placeRoot(linalg::GenericOp root) {
  RowMap rowMap{root, {}};
  root.getParallelDims(rowMap.positions);
  return rowMap;
}

const RowTracker::RowMap *RowTracker::lookup(Value tensor) const {
  auto found = tensors.find(tensor);
  return found == tensors.end() ? nullptr : &found->second;
}

bool RowTracker::isPerRow(Value tensor) const {
  const RowMap *rowMap = lookup(tensor);
  return rowMap && std::ssize(rowMap->positions) ==
                       cast<ShapedType>(tensor.getType()).getRank();
}

std::optional<RowTracker::RowMap> RowTracker::place(Operation *op) const {
  // A reshape of one element for each row only numbers the rows anew.
  if (isTensorReshape(op)) {
    if (!isPerRow(op->getOperand(0)))
      return std::nullopt;
    auto type = cast<ShapedType>(op->getResultTypes().front());
    return RowMap{op, llvm::to_vector(llvm::seq<unsigned>(type.getRank()))};
  }

  auto generic = dyn_cast<linalg::GenericOp>(op);
  if (!generic)
    return std::nullopt;
  // A body that captures a tracked tensor may read any row of it.
  bool gathersRows = false;
  visitUsedValuesDefinedAbove(
      generic.getRegion(), generic.getRegion(),
      [&](OpOperand *use) { gathersRows |= tensors.contains(use->get()); });
  if (gathersRows)
    return std::nullopt;

  // Each dimension that selects the row must be indexed by a parallel loop of
  // its own, and all tracked operands must agree on those loops.
  SmallVector<utils::IteratorType> iterators = generic.getIteratorTypesArray();
  std::optional<RowMap> result;
  for (OpOperand &operand : op->getOpOperands()) {
    const RowMap *dims = lookup(operand.get());
    if (!dims)
      continue;
    AffineMap map = generic.getMatchingIndexingMap(&operand);
    RowMap loops{dims->numbering, {}};
    for (unsigned dim : dims->positions) {
      auto loop = dyn_cast<AffineDimExpr>(map.getResult(dim));
      if (!loop || llvm::is_contained(loops.positions, loop.getPosition()) ||
          iterators[loop.getPosition()] != utils::IteratorType::parallel)
        return std::nullopt;
      loops.positions.push_back(loop.getPosition());
    }
    if (result && *result != loops)
      return std::nullopt;
    result = std::move(loops);
  }
  if (!result && isReduction(op))
    return RowMap{root, placeRoot(generic).positions};
  // A reduction is computed once for each row, so it has one result there.
  if (result && isReduction(op) &&
      generic.getNumParallelLoops() != result->positions.size())
    return std::nullopt;
  return result;
}

void RowTracker::track(Operation *op, const RowMap &rowMap) {
  auto generic = dyn_cast<linalg::GenericOp>(op);
  for (OpResult result : op->getResults()) {
    RowMap dims = rowMap;
    if (generic) {
      AffineMap map = generic.getIndexingMapMatchingResult(result);
      for (unsigned &position : dims.positions)
        position = *map.getResultPosition(
            getAffineDimExpr(position, op->getContext()));
    }
    tensors[result] = std::move(dims);
  }
}
