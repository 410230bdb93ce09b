//===- Reductions.cpp - What may be done with a reduction -----------------===//

#include "Compiler/Analysis/Reductions.h"

using namespace mlir;
using namespace mlir::tospirv;

bool tospirv::isReduction(Operation *op) {
  auto generic = dyn_cast_if_present<linalg::GenericOp>(op);
  return generic && generic.getNumReductionLoops() > 0;
}

bool tospirv::reusesInputs(linalg::GenericOp op) {
  SmallVector<unsigned> parallel, reduction;
  op.getParallelDims(parallel);
  op.getReductionDims(reduction);
  auto uses = [](AffineMap map, ArrayRef<unsigned> loops) {
    return llvm::count_if(
        loops, [&](unsigned loop) { return map.isFunctionOfDim(loop); });
  };
  return llvm::any_of(op.getDpsInputOperands(), [&](OpOperand *input) {
    AffineMap map = op.getMatchingIndexingMap(input);
    return uses(map, reduction) > 0 &&
           (!map.isProjectedPermutation(/*allowZeroInResults=*/true) ||
            uses(map, parallel) < std::ssize(parallel));
  });
}

std::optional<unsigned> tospirv::findDim(linalg::GenericOp op, OpOperand *input,
                                         unsigned loop) {
  return op.getMatchingIndexingMap(input).getResultPosition(
      getAffineDimExpr(loop, op.getContext()));
}

bool tospirv::isSplittable(linalg::GenericOp op, unsigned loop) {
  return llvm::all_of(op.getDpsInputOperands(), [&](OpOperand *input) {
    ArrayRef<AffineExpr> exprs = op.getMatchingIndexingMap(input).getResults();
    return llvm::count_if(exprs, [&](AffineExpr expr) {
             return expr.isFunctionOfDim(loop);
           }) == (findDim(op, input, loop) ? 1 : 0);
  });
}

bool tospirv::hasRowInOneInput(linalg::GenericOp op) {
  SmallVector<unsigned> loops;
  op.getReductionDims(loops);
  return llvm::any_of(op.getDpsInputOperands(), [&](OpOperand *input) {
    return llvm::all_of(loops, [&](unsigned loop) {
      return findDim(op, input, loop).has_value();
    });
  });
}

std::optional<int64_t> tospirv::countIterations(linalg::GenericOp op,
                                                utils::IteratorType kind) {
  uint64_t count = 1;
  for (auto [size, iterator] :
       llvm::zip(op.getStaticLoopRanges(), op.getIteratorTypesArray())) {
    if (iterator != kind)
      continue;
    if (ShapedType::isDynamic(size))
      return std::nullopt;
    count = llvm::SaturatingMultiply<uint64_t>(count, size);
  }
  return std::min<uint64_t>(count, INT64_MAX);
}

SmallVector<unsigned> tospirv::getLongLoops(linalg::GenericOp op) {
  SmallVector<unsigned> loops;
  op.getReductionDims(loops);
  llvm::erase_if(loops, [&](unsigned loop) {
    return op.getStaticLoopRanges()[loop] == 1;
  });
  return loops;
}
