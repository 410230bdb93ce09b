//===- RowLayout.cpp - How reducers divide a row --------------------------===//

#include "Compiler/Strategy/RowLayout.h"

#include "Compiler/Analysis/Combiner.h"
#include "Compiler/Analysis/Reductions.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/Types.h"
#include "Compiler/Strategy/WorkgroupLayout.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::tospirv;

/// Each reducer loads up to this many partial results itself. For more, a
/// second step takes fewer instructions: by subgroup operations or, from the
/// larger number on, behind another barrier.
static constexpr int64_t kMaxLoadsWithSubgroups = 4, kMaxLoads = 8;

static SmallVector<unsigned> getReductionLoops(linalg::GenericOp op) {
  SmallVector<unsigned> loops;
  op.getReductionDims(loops);
  return loops;
}

/// Returns the reductions in the kernel of `root`.
static SmallVector<linalg::GenericOp> getReductions(linalg::GenericOp root) {
  return llvm::filter_to_vector(root->getBlock()->getOps<linalg::GenericOp>(),
                                isReduction);
}

unsigned tospirv::countSharedLoops(linalg::GenericOp root) {
  // The counter of a flattened loop must fit in an index.
  if (!llvm::all_of(getReductions(root), hasRowInOneInput))
    return 1;
  // Taking it apart again is cheap only if the divisors are constants.
  SmallVector<unsigned> loops = getReductionLoops(root);
  SmallVector<int64_t> sizes = root.getStaticLoopRanges();
  unsigned count = 1;
  while (count < loops.size() &&
         ShapedType::isStatic(sizes[loops[loops.size() - count]]))
    ++count;
  return count;
}

OpOperand *tospirv::findRowInput(linalg::GenericOp root) {
  unsigned last = getReductionLoops(root).back();
  for (OpOperand *input : root.getDpsInputOperands()) {
    AffineMap map = root.getMatchingIndexingMap(input);
    if (map.isPermutation() &&
        map.getDimPosition(map.getNumResults() - 1) == last)
      return input;
  }
  return nullptr;
}

FinalMerge tospirv::chooseFinalMerge(int64_t count, int64_t inSubgroup) {
  if (count > kMaxLoadsWithSubgroups && count <= inSubgroup)
    return FinalMerge::InSubgroup;
  return count > kMaxLoads ? FinalMerge::InTwoSteps : FinalMerge::ByEach;
}

SmallVector<OpOperand *, 2> tospirv::getRelayedInputs(linalg::GenericOp op) {
  SmallVector<unsigned> parallel;
  op.getParallelDims(parallel);
  unsigned last = getReductionLoops(op).back();
  // An input that is the same for all rows, such as the vector of a matvec, is
  // loaded at one address by all lanes, which is cheap already.
  return llvm::filter_to_vector<2>(
      op.getDpsInputOperands(), [&](OpOperand *input) {
        AffineMap map = op.getMatchingIndexingMap(input);
        auto indexes = [&](unsigned loop) { return map.isFunctionOfDim(loop); };
        return indexes(last) && op.payloadUsesValueFromOperand(input) &&
               getElementTypeOrSelf(input->get()).isIntOrFloat() &&
               (parallel.empty() || llvm::any_of(parallel, indexes));
      });
}

int64_t tospirv::getRelayStride(linalg::GenericOp root, StrategyAttr strategy,
                                Type type) {
  int64_t tile = strategy.getTile()[getReductionLoops(root).back()];
  return tile * strategy.getReducers() +
         kWidestAccessBytes / getStorageSize(type);
}

int64_t tospirv::countRelayBytes(linalg::GenericOp root,
                                 StrategyAttr strategy) {
  SmallVector<unsigned> parallel;
  root.getParallelDims(parallel);
  int64_t teams = strategy.getWorkgroupSize() / strategy.getReducers();
  int64_t bytes = 0;
  for (linalg::GenericOp op : getReductions(root)) {
    if (mayReorder(op))
      continue;
    for (OpOperand *input : getRelayedInputs(op)) {
      // Rows of a tile that read the same elements share a line. The loops of
      // another op are not those of the strategy, so there all rows count.
      int64_t lines = teams;
      for (unsigned loop : parallel)
        if (op != root ||
            op.getMatchingIndexingMap(input).isFunctionOfDim(loop))
          lines *= strategy.getTile()[loop];
      Type type = getWordType(getElementTypeOrSelf(input->get()));
      bytes +=
          lines * getRelayStride(root, strategy, type) * getStorageSize(type);
    }
  }
  return bytes;
}

std::optional<std::string>
tospirv::findRunProblem(linalg::GenericOp root, StrategyAttr strategy,
                        const TargetDescription &target) {
  int64_t run = strategy.getRun();
  if (run == 0 && !strategy.getReducersLast())
    return std::nullopt;
  if (!isReduction(root) || strategy.getReducers() == 1)
    return "'run' and 'reducers_last' need a reduction and 'reducers'";
  if (run == 0)
    return std::nullopt;
  SmallVector<unsigned> loops = getReductionLoops(root);
  ArrayRef<int64_t> tile = strategy.getTile();
  if (run < 0 || tile[loops.back()] % run != 0 ||
      llvm::any_of(
          ArrayRef(loops).drop_back(),
          [&](unsigned loop) { return tile[loop] != 1; }))
    return "'run' must divide the tile of the last reduction loop, and the "
           "other reduction loops must have a tile of 1";

  int64_t bytes = countRelayBytes(root, strategy);
  // Handing on a faulty value (IR/Faults.h) is an error, even if the program
  // goes on to discard it.
  if (bytes > 0 && contains(root->getParentOp(), llvm::IsaPred<CheckedOp>))
    return "'reducers' cannot share a reduction that keeps its order if the "
           "kernel may fault";
  int64_t reducers = strategy.getReducers();
  int64_t stride =
      strategy.getReducersLast() ? strategy.getWorkgroupSize() / reducers : 1;
  if (countInSubgroup(reducers, stride, getShuffleWidth(target, strategy)) ==
      reducers)
    return std::nullopt;
  // The other half is for merging partial results.
  if (bytes > target.limits.workgroupMemory / 2)
    return llvm::formatv("to keep the order of the reduction, 'reducers' take "
                         "{0} bytes of workgroup memory, but may have only {1}",
                         bytes, target.limits.workgroupMemory / 2);
  return std::nullopt;
}
