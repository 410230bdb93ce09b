//===- StrategySearch.cpp - The strategy for a kernel ---------------------===//
//
// Matmuls, convolutions, reductions and elementwise ops differ only in which
// arrays each loop indexes, so one search serves them all. It has the cost
// model (CostModel.h) estimate each combination of
//
//   - a tile of the parallel loops,
//   - an unrolling of the reduction loops, and
//   - a *layout*: the size of a workgroup, the loops along which its
//     invocations lie, and how many of them share a reduction.
//
// Only the best combination for each tile is ranked, so that the strategies
// which tuning measures all have different tiles. Those that use workgroup
// memory come from StagedStrategies.h instead.
//
// A *row* is one iteration of the parallel loops.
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
/// The search is exponential in the number of tiled loops, so it tiles only
/// this many of the innermost parallel ones.
static constexpr size_t kMaxTiledLoops = 4;
/// A tile is straight-line code. These bound its length along one parallel
/// loop, and over all reduction loops together.
static constexpr int64_t kMaxTileSize = 64, kMaxUnrollFactor = 32;
/// Along a dynamic loop, each row of a tile needs its own address and guard,
/// and may lie past the end. So such a tile has tighter bounds: on its length
/// along one dynamic loop, and on its rows over all of them.
static constexpr int64_t kMaxDynamicTile = 16, kMaxDynamicRows = 64;
/// Tile sizes are powers of two, which suit a loop of 3 or 7 badly. So the
/// whole or the half of a static loop is tried too, if it is at most this long.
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

StrategyAttr tospirv::getSimplestStrategy(linalg::GenericOp root) {
  Candidate candidate;
  candidate.tile.assign(root.getNumLoops(), 1);
  root.getParallelDims(candidate.axis);
  candidate.invocations = kGenericWorkgroupSize;
  return toAttribute(root.getContext(), candidate);
}

/// Whether the kernel of `root` may compute a *fault*: a value, such as a load
/// out of bounds, that is an error only if it has an effect. Handing a value to
/// another invocation counts as an effect, even if that one would discard it,
/// so such a kernel must not share its loads.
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
  /// The best candidate so far for the current tile of the parallel loops, with
  /// its time.
  std::pair<double, Candidate> best;
  /// The best candidate for each finished tile, by time.
  std::multimap<double, Candidate> ranking;
};
} // namespace

/// Returns the tile sizes up to `max` that are worth trying for `loop`.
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
  // If the lanes of a subgroup differ only along loops that do not index an
  // input, they all load the same element of it, which may be cheaper. So each
  // set of loops that index the same inputs is tried as the axis. So are all
  // parallel loops together, and each of the two innermost alone.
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
    // The whole workgroup shares a row. A CPU does that only within a subgroup,
    // since there a barrier between subgroups is a switch of coroutines.
    if (target.deviceKind == DeviceKind::GPU || size == machine.lanes)
      layouts.push_back({{}, {}, 1, size, std::nullopt});
    // Each subgroup shares a row of its own.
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
    // Try `shared_loop`, unless the loads that it saves are cheap anyway.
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

/// Tries each unrolling of `loops` by at most `maxFactor` in all. It starts
/// with the innermost, since unrolling a loop helps only if those inside it are
/// unrolled whole.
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

/// Tries each tile of `loops` that has at most `maxRows` rows.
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
  // Staged and direct strategies have separate cost models, whose times cannot
  // be compared. So they alternate in the ranking, with a staged one first.
  if (rank % 2 == 0 && rank / 2 < staged.size())
    return staged[rank / 2];
  rank -= std::min(staged.size(), llvm::divideCeil(rank, 2));
  SmallVector<Candidate, 0> direct = Search(root, target).run();
  return rank < direct.size() ? toAttribute(root.getContext(), direct[rank])
                              : getSimplestStrategy(root);
}
