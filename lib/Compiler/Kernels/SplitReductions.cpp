//===- SplitReductions.cpp - Reduce long loops in parts -------------------===//
//
// A reduction with few results and many iterations would leave most of the
// device idle. This pass decides which reductions to split, along which loop
// and into how many parts. Splitter.h has the rewrite.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Kernels/Passes.h"

#include "Compiler/Analysis/Combiner.h"
#include "Compiler/Analysis/Reductions.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/Kernels/Searches.h"
#include "Compiler/Kernels/Splitter.h"
#include "Compiler/Quirks/LoopLimit.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_SPLITREDUCTIONSPASS
#include "Compiler/Kernels/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// A reduction up to this long is not worth a second kernel.
static constexpr int64_t kLongReduction = 8192;
/// Nor is a split into fewer parts than this, which gains little parallelism.
static constexpr int64_t kMinParts = 4;

/// How many results are taken to keep a device busy. A CPU runs fewer
/// invocations at once than a GPU.
static constexpr int64_t kWantedResultsOnCPU = 256, kWantedResultsOnGPU = 1024;

/// Returns how many results it takes to keep the device busy.
static int64_t getWantedResults(const TargetDescription &target) {
  return target.deviceKind == DeviceKind::CPU ? kWantedResultsOnCPU
                                              : kWantedResultsOnGPU;
}

/// Returns the loop of `op` to cut into parts, if it has one.
static std::optional<unsigned> chooseLoop(linalg::GenericOp op) {
  // Prefer an outer loop, which leaves each part the longest contiguous runs of
  // memory. If the order of iterations matters, only the outermost will do.
  SmallVector<unsigned> loops = getLongLoops(op);
  if (!mayReorder(op))
    loops.truncate(std::min<size_t>(loops.size(), 1));
  for (unsigned loop : loops)
    if (isSplittable(op, loop))
      return loop;
  return std::nullopt;
}

/// Splits `op` while it has too few results for the length of its reduction.
static void splitForParallelism(linalg::GenericOp op,
                                const TargetDescription &target) {
  auto results = countIterations(op, utils::IteratorType::parallel);
  auto length = countIterations(op, utils::IteratorType::reduction);
  if (!results || op->hasAttr(StrategyAttr::kAttrName) ||
      (length && *length <= kLongReduction))
    return;
  int64_t parts =
      llvm::bit_floor<uint64_t>(getWantedResults(target) / *results);
  std::optional<unsigned> loop = chooseLoop(op);
  if (parts < kMinParts || !loop)
    return;
  if (!Combiner::match(op)) {
    std::optional<Search> search = matchSearch(op);
    if (!search)
      return;
    op = restateSearch(op, *search);
  }

  // No part should be longer than the driver's limit on loops allows.
  if (length)
    parts = std::max<int64_t>(parts,
                              llvm::bit_ceil<uint64_t>(llvm::divideCeilSigned(
                                  *length, getLongestReduction(target))));
  if (int64_t size = op.getStaticLoopRanges()[*loop];
      ShapedType::isStatic(size))
    parts = std::min(parts, size);
  linalg::GenericOp partial = splitReduction(op, *loop, parts);
  if (length)
    splitForParallelism(partial, target);
}

namespace {
struct SplitReductionsPass
    : tospirv::impl::SplitReductionsPassBase<SplitReductionsPass> {
  void runOnOperation() override {
    TargetDescription target = getTarget(getOperation());
    for (Operation *op : getHostOps(getOperation()))
      if (auto generic = dyn_cast<linalg::GenericOp>(op);
          isReduction(op) &&
          !llvm::is_contained(generic.getStaticLoopRanges(), 0))
        splitForParallelism(generic, target);
    eraseDeadOps(getOperation());
  }
};
} // namespace
