//===- RowStrategies.cpp - Strategies whose reducers take runs ------------===//
//
// A softmax, a sum or a matvec reads each element of its largest input once, so
// on a GPU its speed is that of memory. The lanes must lie along the dimension
// in which that input is contiguous, each with one wide access:
//
//   x[i, k], contiguous along the reduction loop k: the reducers of a row are
//   neighbours, and take runs of it in turns.
//
//   w[k, n], contiguous along the parallel loop n: neighbours have tiles of
//   different columns. The reducers of those come last, and are there to give
//   the device enough invocations.
//
// For both, this tries the sizes of the workgroup, the number of reducers, the
// tile of rows, and the number and length of a reducer's runs in a round.
// Emit/Skeletons/Runs.h has the terms, and RowCosts.h gives the times.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Strategy/Families.h"
#include "Compiler/Strategy/RowCosts.h"
#include "Compiler/Strategy/RowLayout.h"
#include "Compiler/Strategy/StrategyRules.h"

#include <cmath>
#include <numeric>

using namespace mlir;
using namespace mlir::tospirv;
using Candidate = RowCosts::Candidate;

/// Workgroups are powers of two between these. One that is smaller leaves lanes
/// of a wide subgroup idle, and no device has a larger one.
static constexpr int64_t kMinWorkgroup = 64, kMaxWorkgroup = 1024;
/// Several rows get a workgroup larger than this only if their reducers come
/// last. Otherwise two smaller ones do the same, with fewer waiting at a
/// barrier.
static constexpr int64_t kMaxWorkgroupOfRows = 256;
/// A round is straight-line code. These bound a reducer's runs and iterations
/// in it, and those iterations times its rows.
static constexpr int64_t kMaxSlots = 8, kMaxIterations = 32, kMaxProducts = 256;
/// Loads for more registers than this are not needed to keep memory busy. With
/// more than the second number in all, too few subgroups fit on a unit.
static constexpr double kMaxLoadedRegisters = 40, kMaxLiveRegisters = 128;
/// Where more results than this read the same elements of the largest input,
/// the op is a matmul, and better staged.
static constexpr int64_t kMaxColumns = 32;
/// The most of those *columns* in a tile.
static constexpr int64_t kMaxColumnTile = 16;
/// The most rows in a tile along the other loops, unless the lanes lie along
/// them. Those rows share the loads of a matvec's vector.
static constexpr int64_t kMaxRowTile = 8;
/// A workgroup must fit on a unit even if it takes this many times the
/// registers that are estimated, since the driver would spill to make it fit.
static constexpr double kRegisterMargin = 1.5;

namespace {
class Lister {
public:
  explicit Lister(Search &search)
      : search(search), machine(search.machine), costs(search),
        kernel(costs.getKernel()), largest(*findLargestInput(kernel)),
        last(kernel.reductionLoops.back()) {}

  void run();

private:
  bool spansLine(const Candidate &candidate) const;
  bool isSound(const Candidate &candidate, const Usage &usage) const;
  void tryRounds(Candidate &candidate, std::pair<double, Candidate> &best);
  SmallVector<int64_t> listTeams(const Candidate &candidate, int64_t max) const;
  void tryLayouts(Candidate &candidate);
  void tryTiles(Candidate &candidate, ArrayRef<std::pair<unsigned, int64_t>>);

  Search &search;
  const Machine &machine;
  const RowCosts costs;
  const Workload &kernel;
  const ArrayAccess &largest;
  /// The loop that the reducers share.
  unsigned last;
};
} // namespace

bool tospirv::suitsRowStrategies(const Search &search) {
  const Workload &kernel = search.kernel;
  const ArrayAccess *largest = findLargestInput(kernel);
  if (search.target.deviceKind != DeviceKind::GPU || !largest)
    return false;
  double columns = 1;
  for (unsigned loop : kernel.parallelLoops)
    columns *= largest->dependsOn(loop) ? 1 : double(kernel.sizes[loop]);
  // Under a convolution's window, neighbouring rows read the same elements.
  linalg::GenericOp root = search.root;
  return columns <= kMaxColumns &&
         llvm::all_of(root.getIndexingMapsArray(), [](AffineMap map) {
           return map.isProjectedPermutation(/*allowZeroInResults=*/true);
         });
}

/// Whether the reducers that are neighbours span a cache line, or as much of
/// one as they can.
bool Lister::spansLine(const Candidate &candidate) const {
  // Reducers that relay each repeat the arithmetic, so they need be no more
  // than span a line with the widest accesses.
  int64_t most = costs.hasRelays() ? machine.lineBytes / machine.accessBytes
                                   : machine.lanes;
  int64_t covered = candidate.reducers * candidate.run;
  return candidate.reducers >= most ||
         largest.countSteps(last, covered) * largest.elementBytes >=
             machine.lineBytes ||
         (covered >= kernel.sizes[last] && candidate.countRows() == 1);
}

/// Whether `candidate`, of which `usage` is the description, keeps to the
/// limits that its time does not show.
bool Lister::isSound(const Candidate &candidate, const Usage &usage) const {
  if (machine.loopLimit > 0 && kernel.isDynamic[last] &&
      candidate.getSpan() < kMinDynamicSpan)
    return false;
  if (!candidate.areLast && !spansLine(candidate))
    return false;
  double live = countLiveRegisters(usage, machine);
  if (machine.unitRegisters > 0 &&
      live * kRegisterMargin * double(usage.workgroupSize) >
          double(machine.unitRegisters))
    return false;
  if (candidate.slots > 1 && usage.step.loadedRegisters > kMaxLoadedRegisters)
    return false;
  if (candidate.slots * candidate.countRows() > 1 && live > kMaxLiveRegisters)
    return false;
  return !costs.hasRelays() ||
         !findRunProblem(search.root, costs.toAttribute(candidate),
                         search.target);
}

/// Tries the lengths of a run, and the numbers of them in a round.
void Lister::tryRounds(Candidate &candidate,
                       std::pair<double, Candidate> &best) {
  int64_t rows = candidate.countRows(), length = kernel.sizes[last];
  // A run that takes several accesses would leave gaps between the lanes. One
  // that is shorter than an access is only for rows that would otherwise leave
  // reducers idle in one of two slots, or for lanes that lie along another
  // loop.
  int64_t longest = costs.getLongestRun(candidate);
  bool isShort =
      candidate.areLast ||
      (length > longest && length < 2 * longest * candidate.reducers &&
       length != longest * candidate.reducers);
  // But no run takes only a part of a word of quantized weights.
  int64_t shortest = std::gcd(largest.getRepeats(last), longest);
  for (candidate.run = isShort ? shortest : longest; candidate.run <= longest;
       candidate.run *= 2) {
    // Some reducers would have nothing to do.
    if (candidate.run * candidate.reducers >= 2 * length)
      return;
    int64_t whole =
        llvm::divideCeilSigned(length / candidate.run, candidate.reducers);
    for (candidate.slots = 1; candidate.slots <= whole; ++candidate.slots) {
      int64_t iterations = candidate.slots * candidate.run;
      if (iterations > kMaxIterations || iterations * rows > kMaxProducts ||
          (candidate.slots > kMaxSlots && candidate.run > 1))
        break;
      // Beside powers of two, try the whole row as one round. Any number that
      // is over half of that gives the same code.
      bool isWhole = candidate.slots == whole && !kernel.isDynamic[last];
      if (!isWhole &&
          (!llvm::isPowerOf2_64(candidate.slots) ||
           (2 * candidate.slots > whole && !kernel.isDynamic[last])))
        continue;
      Usage usage = costs.describe(candidate);
      double time = costs.estimate(usage);
      if (time < best.first && isSound(candidate, usage))
        best = {time, candidate};
    }
  }
}

/// Returns the numbers of teams in a workgroup, up to `max`, that are worth
/// trying.
SmallVector<int64_t> Lister::listTeams(const Candidate &candidate,
                                       int64_t max) const {
  SmallVector<int64_t> counts;
  int64_t fewest = 1;
  if (candidate.axis.empty())
    max = 1;
  if (candidate.areLast) {
    // The teams must span a cache line, or as much of one as a subgroup can.
    unsigned loop = candidate.axis.back();
    int64_t bytes =
        largest.countSteps(loop, candidate.tile[loop]) * largest.elementBytes;
    fewest = std::min<int64_t>(
        machine.lanes,
        llvm::PowerOf2Ceil(llvm::divideCeilSigned(machine.lineBytes, bytes)));
    // If they have all columns, their accesses are contiguous anyway.
    int64_t all =
        llvm::divideCeilSigned(kernel.sizes[loop], candidate.tile[loop]);
    if (all < 2 * fewest && all <= max)
      counts.push_back(all);
  }
  for (int64_t teams = fewest; teams <= max; teams *= 2)
    counts.push_back(teams);
  return counts;
}

/// Offers the best workgroup for each number of reducers.
void Lister::tryLayouts(Candidate &candidate) {
  const TargetLimits &limits = search.target.limits;
  int64_t limit = std::min<int64_t>(
      {kMaxWorkgroup, limits.workgroupInvocations, limits.workgroupSize[0]});
  for (candidate.reducers = 2; candidate.reducers <= limit;
       candidate.reducers *= 2) {
    std::pair<double, Candidate> best = {INFINITY, {}};
    for (int64_t teams : listTeams(candidate, limit / candidate.reducers)) {
      candidate.teams = teams;
      int64_t size = teams * candidate.reducers;
      // Reducers that come last can relay by shuffles only in a lone subgroup.
      int64_t least = costs.hasRelays() ? machine.lanes : kMinWorkgroup;
      if (size >= std::min(least, limit) &&
          (size <= kMaxWorkgroupOfRows || teams == 1 || candidate.areLast))
        tryRounds(candidate, best);
    }
    if (best.first == INFINITY)
      continue;
    StrategyAttr strategy = costs.toAttribute(best.second);
    if (!findStrategyProblem(search.root, strategy, search.target))
      search.offer(strategy, best.first);
  }
}

/// Tries the tiles of some loops. Each comes with its largest.
void Lister::tryTiles(Candidate &candidate,
                      ArrayRef<std::pair<unsigned, int64_t>> loops) {
  if (loops.empty()) {
    if (candidate.countRows() <= machine.maxRows)
      tryLayouts(candidate);
    return;
  }
  auto [loop, max] = loops.front();
  int64_t size = kernel.sizes[loop];
  for (int64_t tile = 1; tile <= std::min(max, size); ++tile) {
    if (!llvm::isPowerOf2_64(tile) && (tile != size || kernel.isDynamic[loop]))
      continue;
    candidate.tile[loop] = tile;
    tryTiles(candidate, loops.drop_front());
  }
  candidate.tile[loop] = 1;
}

void Lister::run() {
  // Two parallel loops get a tile. `own` indexes the largest input: it is the
  // one along which that is contiguous, or else the innermost. `foreign` is the
  // innermost that does not index it.
  std::optional<unsigned> own, foreign;
  for (unsigned loop : kernel.parallelLoops) {
    if (kernel.sizes[loop] == 1)
      continue;
    if (!largest.dependsOn(loop))
      foreign = loop;
    else if (!own || largest.strides[*own] != 1)
      own = loop;
  }

  Candidate candidate;
  candidate.tile.assign(kernel.sizes.size(), 1);
  candidate.areLast =
      own && largest.strides[*own] == 1 && largest.strides[last] != 1;
  // The last loop of an axis varies fastest.
  for (unsigned loop : kernel.parallelLoops)
    if (loop != own && largest.dependsOn(loop))
      candidate.axis.push_back(loop);
  SmallVector<std::pair<unsigned, int64_t>, 2> tiled;
  if (own) {
    candidate.axis.push_back(*own);
    // Where the lanes lie along the loop, a tile must be one access.
    bool isWide = largest.mayMerge && !kernel.isDynamic[*own];
    int64_t width = std::min<int64_t>(
        llvm::MinAlign(largest.alignment, kernel.sizes[*own]),
        isWide ? machine.accessBytes / largest.elementBytes : 1);
    tiled.emplace_back(
        *own,
        candidate.areLast
            ? std::max(width, std::min(largest.getRepeats(*own), kMaxRowTile))
            : kMaxRowTile);
  }
  // Each tile of the columns reads the whole input, so there are as few as can
  // be. The cost model does not see that, since it takes all reads to hit a
  // cache.
  if (foreign && kernel.isDynamic[*foreign]) {
    tiled.emplace_back(*foreign, kMaxColumnTile);
  } else if (foreign) {
    int64_t size = kernel.sizes[*foreign];
    candidate.tile[*foreign] = llvm::divideCeilSigned(
        size, llvm::divideCeilSigned(size, kMaxColumnTile));
  }
  tryTiles(candidate, tiled);
}

void tospirv::offerRowStrategies(Search &search) {
  if (suitsRowStrategies(search))
    Lister(search).run();
}

double tospirv::estimateRowStrategy(Search &search, StrategyAttr strategy) {
  if (!findLargestInput(search.kernel))
    return INFINITY;
  unsigned last = search.kernel.reductionLoops.back();
  Candidate candidate;
  candidate.tile.assign(strategy.getTile());
  for (AxisAttr axis : strategy.getAxes()) {
    candidate.axis.assign(axis.getLoops().begin(), axis.getLoops().end());
    candidate.teams = axis.getInvocations();
  }
  candidate.reducers = strategy.getReducers();
  candidate.run = strategy.getRun();
  candidate.slots = std::exchange(candidate.tile[last], 1) / candidate.run;
  candidate.areLast = strategy.getReducersLast();
  RowCosts costs(search);
  return costs.estimate(costs.describe(candidate));
}
