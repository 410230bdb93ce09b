//===- StrategySearch.cpp - The strategy for a kernel ---------------------===//
//
// Matmuls, convolutions, reductions and elementwise ops differ only in which
// arrays each loop indexes. So one search serves them all: it tries which loops
// lanes should follow, and how to tile the rest.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Strategy/StrategySearch.h"

#include "Compiler/Analysis/Combiner.h"
#include "Compiler/Strategy/CostModel.h"
#include "Compiler/Strategy/StagedStrategies.h"
#include "Compiler/Strategy/WorkgroupLayout.h"
#include "Compiler/Strategy/Workload.h"
#include "llvm/Support/SaveAndRestore.h"

#include <set>

using namespace mlir;
using namespace mlir::tospirv;

/// Every target allows this size, and it fills a subgroup on any device.
static constexpr int64_t kGenericWorkgroupSize = 64;
/// Only this many of the innermost parallel loops are tiled.
static constexpr size_t kMaxTiledLoops = 4;
static constexpr int64_t kMaxTileSize = 64, kMaxUnrollFactor = 32;
/// Along a dynamic loop each row has its own address and guard, and may be
/// idle.
static constexpr int64_t kMaxDynamicTile = 16, kMaxDynamicRows = 64;
/// A loop up to this long may be unrolled whole, whatever its size.
static constexpr int64_t kShortLoop = 15;

static StrategyAttr toAttribute(MLIRContext *context,
                                const Candidate &candidate) {
  SmallVector<AxisAttr> axes;
  if (!candidate.axis.empty())
    axes.push_back(AxisAttr::get(context,
                                 llvm::to_vector_of<int64_t>(candidate.axis),
                                 candidate.invocations));
  return StrategyAttr::get(context, candidate.tile, axes, candidate.reducers,
                           candidate.sharedLoop, /*staging=*/0, /*matrix=*/{});
}

StrategyAttr tospirv::getGenericStrategy(linalg::GenericOp root) {
  Candidate candidate;
  candidate.tile.assign(root.getNumLoops(), 1);
  root.getParallelDims(candidate.axis);
  candidate.invocations = kGenericWorkgroupSize;
  return toAttribute(root.getContext(), candidate);
}

/// Whether the kernel of `root` may compute a faulty value. To hand one to
/// another invocation is an error, even if that one would discard it.
static bool mayFault(linalg::GenericOp root) {
  return root->getBlock()
      ->walk([](CheckedOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

namespace {
class Search {
public:
  Search(linalg::GenericOp root, const TargetDescription &target)
      : target(target), kernel(root, target), machine(Machine::get(target)),
        mayShareRows(canShareRows(root)), mayShareLoads(!mayFault(root)) {}

  SmallVector<Candidate, 0> run();

private:
  SmallVector<int64_t> getFactors(unsigned loop, int64_t max) const;
  void listLayouts();
  void tryTiles(ArrayRef<unsigned> loops, int64_t maxRows);
  void tryUnrolling(ArrayRef<unsigned> loops, int64_t maxFactor);
  void tryLayouts();
  void consider(const Candidate &candidate);

  const TargetDescription &target;
  Workload kernel;
  Machine machine;
  bool mayShareRows, mayShareLoads;
  /// Candidates that lack only their tiles.
  SmallVector<Candidate, 0> layouts;
  SmallVector<int64_t, 8> tile;
  /// The best candidate for the current tile of the parallel loops, and its
  /// time; then those for the tiles before.
  std::pair<double, Candidate> best;
  std::multimap<double, Candidate> ranking;
};
} // namespace

SmallVector<int64_t> Search::getFactors(unsigned loop, int64_t max) const {
  int64_t size = kernel.sizes[loop];
  SmallVector<int64_t> factors;
  for (int64_t factor = 1; factor <= std::min(max, size); ++factor)
    if (llvm::isPowerOf2_64(factor) ||
        (!kernel.isDynamic[loop] && factor <= kShortLoop &&
         size % factor == 0 && size / factor <= 2))
      factors.push_back(factor);
  return factors;
}

void Search::listLayouts() {
  // Lanes that follow only the loops of one operand read the other alike.
  using Axis = SmallVector<unsigned, 4>;
  std::map<std::vector<bool>, Axis> byOperands;
  for (unsigned loop : kernel.parallelLoops) {
    std::vector<bool> operands;
    for (const ArrayAccess &access : kernel.inputs)
      operands.push_back(access.dependsOn(loop));
    byOperands[operands].push_back(loop);
  }
  std::set<Axis> axes = {kernel.parallelLoops};
  for (const auto &[operands, loops] : byOperands)
    axes.insert(loops);
  for (unsigned loop : ArrayRef(kernel.parallelLoops).take_back(2))
    axes.insert({loop});

  for (int64_t size : machine.workgroupSizes) {
    for (const Axis &axis : axes)
      layouts.push_back({{}, axis, axis.empty() ? 1 : size, 1, std::nullopt});
    if (!mayShareRows)
      continue;
    // On a CPU, a barrier between subgroups is a switch of coroutines.
    if (target.deviceKind == DeviceKind::GPU || size == machine.lanes)
      layouts.push_back({{}, {}, 1, size, std::nullopt});
    if (size > machine.lanes && !kernel.parallelLoops.empty())
      layouts.push_back({{},
                         kernel.parallelLoops,
                         size / machine.lanes,
                         machine.lanes,
                         std::nullopt});
  }
}

void Search::consider(const Candidate &candidate) {
  double time = estimateTime(kernel, candidate, machine);
  if (time < best.first)
    best = {time, candidate};
}

void Search::tryLayouts() {
  for (Candidate &candidate : layouts) {
    candidate.tile = tile;
    consider(candidate);
    if (machine.uniformWord > 0 || kernel.reductionLoops.empty() ||
        candidate.reducers > 1 || !mayShareLoads)
      continue;
    int64_t width = getShuffleWidth(target, candidate.invocations);
    for (unsigned loop : kernel.parallelLoops) {
      if (width == 0 || tile[loop] % width != 0 ||
          llvm::is_contained(candidate.axis, loop))
        continue;
      llvm::SaveAndRestore<std::optional<int64_t>> shared(candidate.sharedLoop,
                                                          loop);
      consider(candidate);
    }
  }
}

/// Unrolling a loop helps only if those inside it are unrolled whole.
void Search::tryUnrolling(ArrayRef<unsigned> loops, int64_t maxFactor) {
  if (loops.empty())
    return tryLayouts();
  unsigned loop = loops.back();
  for (int64_t factor : getFactors(loop, maxFactor)) {
    tile[loop] = factor;
    bool isWhole = factor == kernel.sizes[loop] && !kernel.isDynamic[loop];
    tryUnrolling(isWhole ? loops.drop_back() : ArrayRef<unsigned>(),
                 maxFactor / factor);
  }
  tile[loop] = 1;
}

void Search::tryTiles(ArrayRef<unsigned> loops, int64_t maxRows) {
  if (loops.empty()) {
    int64_t guarded = 1;
    for (unsigned loop : kernel.parallelLoops)
      guarded *= kernel.isDynamic[loop] ? tile[loop] : 1;
    best.first = INFINITY;
    if (guarded <= kMaxDynamicRows)
      tryUnrolling(kernel.reductionLoops, kMaxUnrollFactor);
    if (best.first < INFINITY)
      ranking.insert(best);
    return;
  }
  int64_t max = kernel.isDynamic[loops.back()] ? kMaxDynamicTile : kMaxTileSize;
  for (int64_t factor : getFactors(loops.back(), std::min(maxRows, max))) {
    tile[loops.back()] = factor;
    tryTiles(loops.drop_back(), maxRows / factor);
  }
}

SmallVector<Candidate, 0> Search::run() {
  listLayouts();
  tile.assign(kernel.sizes.size(), 1);
  tryTiles(ArrayRef(kernel.parallelLoops).take_back(kMaxTiledLoops),
           machine.maxRows);
  return llvm::to_vector<0>(llvm::make_second_range(ranking));
}

StrategyAttr tospirv::searchStrategy(linalg::GenericOp root,
                                     const TargetDescription &target,
                                     size_t rank) {
  // On a CPU, workgroup memory is no faster than any other.
  SmallVector<StrategyAttr> staged;
  if (target.deviceKind == DeviceKind::GPU && !mayFault(root))
    staged = listStagedStrategies(root, target);
  // The two kinds have models of their own, so they take turns.
  if (rank % 2 == 0 && rank / 2 < staged.size())
    return staged[rank / 2];
  rank -= std::min(staged.size(), llvm::divideCeil(rank, 2));
  SmallVector<Candidate, 0> direct = Search(root, target).run();
  return rank < direct.size() ? toAttribute(root.getContext(), direct[rank])
                              : getGenericStrategy(root);
}
