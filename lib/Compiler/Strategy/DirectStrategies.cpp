//===- DirectStrategies.cpp - Strategies without staging ------------------===//
//
// Under a *direct* strategy, each invocation loads what it needs from the
// buffers. Matmuls, convolutions, reductions and elementwise ops then differ
// only in which arrays each loop indexes, so one search serves them all. It
// estimates each combination of
//
//   - a tile of the parallel loops,
//   - an unrolling of the reduction loops, and
//   - a *layout*: the size of a workgroup, the loops along which its
//     invocations lie, and how many of them share a reduction.
//
// Only the best combination for each tile is offered, so that the strategies
// which tuning measures all have different tiles.
//
// A *row* is one iteration of the parallel loops.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Analysis/Combiner.h"
#include "Compiler/IR/Dialect.h"
#include "Compiler/Strategy/AccessCosts.h"
#include "Compiler/Strategy/Families.h"
#include "Compiler/Strategy/WorkgroupLayout.h"
#include "llvm/Support/SaveAndRestore.h"

#include <set>

using namespace mlir;
using namespace mlir::tospirv;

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
/// The most elements in a window for which the first cache can serve each load
/// anew and still keep up with memory. This is an estimate.
static constexpr double kSmallWindow = 16;
/// Reducers merge their results in steps that each halve their number. A step
/// is charged as this many shuffles.
static constexpr double kShufflesPerMergeStep = 4;
/// Reducers that shuffles do not reach merge through workgroup memory, with up
/// to this many barriers.
static constexpr double kBarriersPerMerge = 2;

using LoopList = SmallVector<unsigned, 4>;

namespace {
/// The fields of a `#tospirv.strategy` that has at most one axis and no
/// staging. Unlike an attribute, it is cheap to make and to change.
struct Candidate {
  SmallVector<int64_t, 8> tile;
  LoopList axis;
  int64_t invocations = 1;
  int64_t reducers = 1;
  std::optional<int64_t> sharedLoop;
};

class Lister {
public:
  explicit Lister(Search &search)
      : search(search), target(search.target), kernel(search.kernel),
        machine(search.machine),
        mayShareRows(canShareRows(search.root) && !suitsRowStrategies(search)),
        shuffleWidth(getShuffleWidth(target, machine.lanes)) {}

  void run();
  double estimate(const Candidate &candidate) const;

private:
  LoopList getLongLoops(ArrayRef<unsigned> loops) const {
    return llvm::filter_to_vector<4>(
        loops, [&](unsigned loop) { return kernel.sizes[loop] > 1; });
  }
  bool meetsLoopLimit(const Candidate &candidate) const;
  bool usesWholeLines(const Candidate &candidate,
                      const SubgroupTile &subgroup) const;
  void addMerges(const Candidate &candidate, double rows, Work &work) const;

  SmallVector<int64_t> getFactors(unsigned loop, int64_t max) const;
  void listLayouts();
  void tryTiles(ArrayRef<unsigned> loops, int64_t maxRows);
  void tryUnrolling(ArrayRef<unsigned> loops, int64_t maxFactor);
  void tryLayouts();
  void consider(const Candidate &candidate);

  Search &search;
  const TargetDescription &target;
  const Workload &kernel;
  const Machine &machine;
  bool mayShareRows;
  int64_t shuffleWidth;
  /// The parallel loops with several iterations, as the result has them: the
  /// slowest-varying first.
  LoopList resultOrder;
  /// Whether memory bounds the kernel, so that `usesWholeLines` must hold.
  bool mustFillLines = false;
  /// Candidates that lack only their tiles.
  SmallVector<Candidate, 0> layouts;
  SmallVector<int64_t, 8> tile;
  /// The best candidate so far for the current tile of the parallel loops, with
  /// its time.
  std::pair<double, Candidate> best;
};
} // namespace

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

//===----------------------------------------------------------------------===//
// The time of a candidate
//===----------------------------------------------------------------------===//

/// A dynamic size may be far above the typical one, and the kernel may pass
/// over its rows several times, so short steps could meet the limit on loops. A
/// product needs no such rule, since its costs favour unrolling anyway, unless
/// its f64 is emulated.
bool Lister::meetsLoopLimit(const Candidate &candidate) const {
  if (machine.loopLimit == 0 || kernel.reductionLoops.empty() ||
      (kernel.reusesInputs && !kernel.emulatesF64))
    return false;
  unsigned last = kernel.reductionLoops.back();
  return kernel.isDynamic[last] &&
         candidate.tile[last] * candidate.reducers < kMinDynamicSpan;
}

/// Whether `kernel` is a pooling or a depthwise convolution with a small
/// window. Memory bounds it as it does an elementwise op, so the loads that a
/// tile across short rows would save are not worth the cache lines that it
/// would split.
static bool hasSmallWindow(const Workload &kernel) {
  double window = 1;
  for (unsigned loop : kernel.reductionLoops)
    window *= double(kernel.sizes[loop]);
  auto slides = [&](const ArrayAccess::Dim &dim) {
    auto isUsed = [&](unsigned loop) { return dim[loop] != 0; };
    return llvm::any_of(kernel.parallelLoops, isUsed) &&
           llvm::any_of(kernel.reductionLoops, isUsed);
  };
  return window <= kSmallWindow &&
         llvm::any_of(kernel.inputs, [&](const ArrayAccess &access) {
           return llvm::any_of(access.dims, slides);
         });
}

/// Whether `kernel` reads each element of its inputs once, and those lie along
/// `last`, the last loop of its result. The merge of a split reduction does.
static bool streamsAlong(const Workload &kernel, unsigned last) {
  return !kernel.reusesInputs && !kernel.reductionLoops.empty() &&
         llvm::all_of(kernel.inputs, [&](const ArrayAccess &access) {
           return access.strides[last] <= 1;
         });
}

/// Whether the lanes of `candidate` leave no gaps along the result's last loop,
/// and go through it in pieces that fill their cache lines. A piece ends at the
/// first outer loop that has a tile.
bool Lister::usesWholeLines(const Candidate &candidate,
                            const SubgroupTile &subgroup) const {
  unsigned last = resultOrder.back();
  for (const ArrayAccess &access : llvm::concat<const ArrayAccess>(
           kernel.inputs, kernel.laterPasses, kernel.perRow))
    if (access.strides[last] == 1 &&
        subgroup.getWidth(access) < candidate.tile[last])
      return false;

  const ArrayAccess &result = kernel.perRow.back();
  double bytes = double(result.elementBytes);
  LoopList axis = getLongLoops(candidate.axis);
  for (unsigned loop : llvm::reverse(resultOrder)) {
    if (axis.empty() || axis.pop_back_val() != loop ||
        (candidate.tile[loop] > 1 && loop != last))
      return fillsLines(bytes, result, machine);
    bytes *= double(kernel.sizes[loop]);
  }
  return true;
}

/// Adds the work of merging the reducers' partial results of `rows` rows.
void Lister::addMerges(const Candidate &candidate, double rows,
                       Work &work) const {
  double steps = llvm::Log2_64(candidate.reducers);
  work.time += rows * steps * kShufflesPerMergeStep * machine.shuffle;
  double byShuffles = shuffleWidth ? llvm::Log2_64(shuffleWidth) : 0;
  if (steps > byShuffles)
    work.barriers += double(kernel.numReductions) * kBarriersPerMerge;
}

/// Returns the time of `candidate`, or infinity if it should not be used.
double Lister::estimate(const Candidate &candidate) const {
  if (meetsLoopLimit(candidate))
    return INFINITY;
  SubgroupTile subgroup(kernel, candidate.tile, machine);
  if (candidate.reducers > 1)
    subgroup.spread(kernel.reductionLoops.back(), candidate.reducers);
  subgroup.spread(candidate.axis, candidate.invocations);
  if (mustFillLines && !usesWholeLines(candidate, subgroup))
    return INFINITY;

  Usage usage;
  usage.workgroupSize = candidate.invocations * candidate.reducers;
  double rows = 1, onAxis = 1, unrolling = 1;
  for (unsigned loop : kernel.parallelLoops) {
    rows *= double(candidate.tile[loop]);
    (llvm::is_contained(candidate.axis, loop) ? onAxis : usage.workgroups) *=
        double(subgroup.countTiles(loop));
  }
  usage.workgroups *= std::ceil(onAxis / double(candidate.invocations));
  for (unsigned loop : kernel.reductionLoops) {
    int64_t reducers =
        loop == kernel.reductionLoops.back() ? candidate.reducers : 1;
    unrolling *= double(candidate.tile[loop]);
    usage.steps *=
        double(llvm::divideCeilSigned(kernel.sizes[loop], reducers)) /
        double(candidate.tile[loop]);
  }
  usage.carriedRegisters =
      rows * double(std::max<int64_t>(kernel.resultRegisters, 1));

  // One step of the unrolled reduction loops.
  usage.step.add(rows * unrolling * double(kernel.opsPerIteration), machine.op);
  for (const ArrayAccess &access : kernel.inputs)
    subgroup.addAccess(access, usage.step, /*isRootInput=*/true,
                       candidate.sharedLoop);
  // With few rows, the updates of each wait for one another.
  usage.step.time += unrolling * machine.dependence;
  // The passes over a row run one after another, and so share their registers.
  Work later;
  for (const ArrayAccess &access : kernel.laterPasses)
    subgroup.addAccess(access, later);
  later.loadedRegisters = 0;
  later.waits = double(kernel.numPasses);
  if (kernel.numPasses > 1)
    usage.step.add(1, later);

  subgroup.addWorkPerRow(usage.once);
  addMerges(candidate, rows, usage.once);
  return estimateTime(usage, machine);
}

//===----------------------------------------------------------------------===//
// The candidates
//===----------------------------------------------------------------------===//

/// Returns the tile sizes up to `max` that are worth trying for `loop`.
SmallVector<int64_t> Lister::getFactors(unsigned loop, int64_t max) const {
  int64_t size = kernel.sizes[loop];
  SmallVector<int64_t> factors;
  for (int64_t factor = 1; factor <= std::min(max, size); ++factor)
    if (llvm::isPowerOf2_64(factor) ||
        (!kernel.isDynamic[loop] && factor <= kShortLoop &&
         size % factor == 0 && size / factor <= 2))
      factors.push_back(factor);
  return factors;
}

void Lister::listLayouts() {
  // If the lanes of a subgroup differ only along loops that do not index an
  // input, they all load the same element of it, which may be cheaper. So each
  // set of loops that index the same inputs is tried as the axis. So are all
  // parallel loops together, and each of the two innermost alone.
  std::map<std::vector<bool>, LoopList> byOperands;
  for (unsigned loop : kernel.parallelLoops) {
    std::vector<bool> operands;
    for (const ArrayAccess &access : kernel.inputs)
      operands.push_back(access.dependsOn(loop));
    byOperands[operands].push_back(loop);
  }
  std::set<LoopList> axes = {kernel.parallelLoops};
  for (const auto &[operands, loops] : byOperands)
    axes.insert(loops);
  for (unsigned loop : ArrayRef(kernel.parallelLoops).take_back(2))
    axes.insert({loop});
  // The loops of an NCHW convolution or pooling are not in the order of its
  // result, and only that order is coalesced if the rows are short.
  if (machine.request > 0 && !resultOrder.empty())
    axes.insert(resultOrder);

  for (int64_t size : machine.workgroupSizes) {
    for (const LoopList &axis : axes)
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

void Lister::consider(const Candidate &candidate) {
  double time = estimate(candidate);
  if (time < best.first)
    best = {time, candidate};
}

void Lister::tryLayouts() {
  for (Candidate &candidate : layouts) {
    candidate.tile = tile;
    consider(candidate);
    // Try `shared_loop`, unless the loads that it saves are cheap anyway.
    if (machine.uniformWord > 0 || kernel.reductionLoops.empty() ||
        candidate.reducers > 1 || search.mayFault)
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
void Lister::tryUnrolling(ArrayRef<unsigned> loops, int64_t maxFactor) {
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
void Lister::tryTiles(ArrayRef<unsigned> loops, int64_t maxRows) {
  if (loops.empty()) {
    int64_t guarded = 1;
    for (unsigned loop : kernel.parallelLoops)
      guarded *= kernel.isDynamic[loop] ? tile[loop] : 1;
    best.first = INFINITY;
    if (guarded <= kMaxDynamicRows)
      tryUnrolling(kernel.reductionLoops, kMaxUnrollFactor);
    if (best.first < INFINITY)
      search.offer(toAttribute(search.root.getContext(), best.second),
                   best.first);
    return;
  }
  int64_t max = kernel.isDynamic[loops.back()] ? kMaxDynamicTile : kMaxTileSize;
  for (int64_t factor : getFactors(loops.back(), std::min(maxRows, max))) {
    tile[loops.back()] = factor;
    tryTiles(loops.drop_back(), maxRows / factor);
  }
}

void Lister::run() {
  const ArrayAccess &result = kernel.perRow.back();
  resultOrder = getLongLoops(kernel.parallelLoops);
  llvm::sort(resultOrder, [&](unsigned lhs, unsigned rhs) {
    return std::pair(-result.strides[lhs], lhs) <
           std::pair(-result.strides[rhs], rhs);
  });
  mustFillLines =
      machine.request > 0 && !resultOrder.empty() &&
      (hasSmallWindow(kernel) || streamsAlong(kernel, resultOrder.back()));
  listLayouts();
  tile.assign(kernel.sizes.size(), 1);
  tryTiles(ArrayRef(kernel.parallelLoops).take_back(kMaxTiledLoops),
           machine.maxRows);
}

void tospirv::offerDirectStrategies(Search &search) {
  // An elementwise kernel is bound by memory, which serves it best in order.
  // The instructions that a tile across rows saves would gain it nothing, so a
  // tile is only for one that no other family has taken.
  if (!search.kernel.reductionLoops.empty() || !search.getStrategy(0))
    Lister(search).run();
}

double tospirv::estimateDirectStrategy(Search &search, StrategyAttr strategy) {
  Candidate candidate;
  candidate.tile.assign(strategy.getTile());
  for (AxisAttr axis : strategy.getAxes()) {
    candidate.axis.assign(axis.getLoops().begin(), axis.getLoops().end());
    candidate.invocations = axis.getInvocations();
  }
  candidate.reducers = strategy.getReducers();
  candidate.sharedLoop = strategy.getSharedLoop();
  return Lister(search).estimate(candidate);
}
