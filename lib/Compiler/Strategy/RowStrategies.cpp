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
// Emit/Skeletons/Runs.h has the terms.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Analysis/Combiner.h"
#include "Compiler/Analysis/Reductions.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Strategy/AccessCosts.h"
#include "Compiler/Strategy/Families.h"
#include "Compiler/Strategy/RowLayout.h"
#include "Compiler/Strategy/StrategyRules.h"
#include "Compiler/Strategy/WorkgroupLayout.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

#include <cmath>

using namespace mlir;
using namespace mlir::tospirv;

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
/// The edges of a row touch its first and last cache line again. That is minor
/// if it has at least this many runs.
static constexpr int64_t kMinAlignedRuns = 32;
/// An input of this many bytes for each unit is read at the speed of memory,
/// which takes all units. Leaving one idle is charged this factor.
static constexpr double kStreamedBytes = 4 << 10, kIdleUnitFactor = 1.25;
/// If the driver limits loop iterations, each round of a dynamic row must cover
/// this many, so that long rows fit.
static constexpr int64_t kMinDynamicSpan = 16;
/// A pass computes again what it needs of the earlier ones, unless the row
/// stays in registers. That is taken to add this share to the arithmetic.
static constexpr double kRecomputedShare = 0.5;
/// The instructions that merge two partial results, and that drop an iteration
/// which a reducer does not own.
static constexpr double kOpsPerMerge = 2, kOpsPerDroppedRun = 3;
/// Up to this many partial results are merged behind one barrier, as in
/// Emit/Merger.cpp.
static constexpr int64_t kMergedAtOnce = 8;

namespace {
/// The fields of a strategy of this family.
struct Candidate {
  /// The tile of each parallel loop. The other entries are 1.
  SmallVector<int64_t, 8> tile;
  SmallVector<unsigned, 4> axis;
  int64_t teams = 1, reducers = 1, run = 1, slots = 1;
  bool areLast = false;
};

class Lister {
public:
  explicit Lister(Search &search);

  void run();
  Usage describe(const Candidate &candidate) const;
  double estimate(const Usage &usage) const;

private:
  void flatten();
  void align();
  StrategyAttr toAttribute(const Candidate &candidate) const;
  int64_t countInOneSubgroup(const Candidate &candidate) const;
  void addMerges(const Candidate &candidate, double rows, Usage &usage) const;
  void addRelays(const Candidate &candidate, double rows, Usage &usage) const;

  void tryTiles(Candidate &candidate, ArrayRef<std::pair<unsigned, int64_t>>);
  SmallVector<int64_t> listTeams(const Candidate &candidate, int64_t max) const;
  void tryLayouts(Candidate &candidate);
  bool isSound(const Candidate &candidate, const Usage &usage) const;
  void tryRounds(Candidate &candidate, std::pair<double, Candidate> &best);

  Search &search;
  const Machine &machine;
  /// The kernel with the loops that the reducers share as one, which is `last`.
  Workload kernel;
  unsigned last;
  /// The same if the runs start at an aligned address, where that gains.
  std::optional<Workload> aligned;
  /// The instructions in the bodies of the reductions that keep their order,
  /// and how many of those there are.
  int64_t orderedOps = 0, numOrdered = 0;
};
} // namespace

/// Returns the input with the most bytes, among those that a reduction loop
/// indexes, or null.
static const ArrayAccess *findLargestInput(const Workload &kernel) {
  const ArrayAccess *largest = nullptr;
  for (const ArrayAccess &access : kernel.inputs)
    if ((!largest || access.arrayBytes > largest->arrayBytes) &&
        llvm::any_of(kernel.reductionLoops,
                     [&](unsigned loop) { return access.dependsOn(loop); }))
      largest = &access;
  return largest;
}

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

Lister::Lister(Search &search)
    : search(search), machine(search.machine), kernel(search.kernel),
      last(kernel.reductionLoops.back()) {
  for (auto op : search.root->getBlock()->getOps<linalg::GenericOp>()) {
    if (isReduction(op) && !mayReorder(op)) {
      orderedOps += std::ssize(op.getBody()->getOperations()) - 1;
      ++numOrdered;
    }
  }
  flatten();
  align();
}

/// Returns the accesses that `kernel` makes in each iteration.
template <typename Kernel>
static auto getAccesses(Kernel &kernel) {
  using Access = std::remove_reference_t<decltype(kernel.inputs.front())>;
  return llvm::concat<Access>(kernel.inputs, kernel.laterPasses);
}

void Lister::flatten() {
  ArrayRef<unsigned> shared =
      ArrayRef(kernel.reductionLoops).take_back(countSharedLoops(search.root));
  for (unsigned loop : llvm::reverse(shared.drop_back())) {
    int64_t &length = kernel.sizes[last];
    // If the loop goes on in memory where those inside it end, only whole lines
    // need to be aligned.
    for (ArrayAccess &access : getAccesses(kernel))
      if (access.strides[loop] == length && !kernel.isDynamic[loop] &&
          uint64_t(access.alignment) == llvm::MinAlign(length, 0))
        access.alignment = llvm::MinAlign(length * kernel.sizes[loop], 0);
    length *= std::exchange(kernel.sizes[loop], 1);
    kernel.isDynamic[last] = kernel.isDynamic[loop];
  }
}

/// Runs that start at an aligned address make the accesses to the root's input
/// wide, and those to arrays of its shape. Any other access becomes unaligned.
void Lister::align() {
  const ArrayAccess *largest = findLargestInput(kernel);
  int64_t width = machine.accessBytes / largest->elementBytes;
  // A slice or a pad shifts the addresses by an amount of its own.
  auto shifts = [](Operation &op) {
    return hasIndependentElements(&op) && !isTensorReshape(&op) &&
           !isa<linalg::GenericOp, tensor::EmptyOp>(op);
  };
  if (!findRowInput(search.root) || largest->strides[last] != 1 ||
      kernel.sizes[last] < kMinAlignedRuns * width ||
      (largest->alignment >= width && kernel.sizes[last] % width == 0) ||
      llvm::any_of(*search.root->getBlock(), shifts))
    return;
  aligned = kernel;
  aligned->sizes[last] = llvm::alignTo(kernel.sizes[last], width);
  bool hasOneRow = llvm::all_of(kernel.parallelLoops, [&](unsigned loop) {
    return kernel.sizes[loop] == 1;
  });
  for (ArrayAccess &access : getAccesses(*aligned)) {
    if (access.strides == largest->strides)
      access.alignment = std::max(access.alignment, width);
    else if (access.dependsOn(last) && !hasOneRow)
      access.alignment = 1;
  }
}

StrategyAttr Lister::toAttribute(const Candidate &candidate) const {
  MLIRContext *context = search.root.getContext();
  SmallVector<int64_t, 8> tile = candidate.tile;
  tile[last] = candidate.slots * candidate.run;
  SmallVector<AxisAttr, 1> axes;
  if (candidate.teams > 1)
    axes.push_back(AxisAttr::get(
        context, llvm::to_vector_of<int64_t>(candidate.axis), candidate.teams));
  return StrategyAttr::get(context, tile, axes, candidate.reducers,
                           /*sharedLoop=*/std::nullopt, /*staging=*/0,
                           /*matrix=*/{}, candidate.run, candidate.areLast,
                           /*subgroupSize=*/0);
}

//===----------------------------------------------------------------------===//
// The time of a candidate
//===----------------------------------------------------------------------===//

int64_t Lister::countInOneSubgroup(const Candidate &candidate) const {
  return countInSubgroup(
      candidate.reducers, candidate.areLast ? candidate.teams : 1,
      getShuffleWidth(search.target, candidate.teams * candidate.reducers));
}

/// Adds the work of Emit/Merger.h.
void Lister::addMerges(const Candidate &candidate, double rows,
                       Usage &usage) const {
  int64_t numMerges = kernel.numReductions - numOrdered;
  if (numMerges == 0)
    return;
  int64_t inSubgroup = countInOneSubgroup(candidate);
  int64_t left = candidate.reducers / inSubgroup;
  double values = rows * double(kernel.resultRegisters * numMerges) /
                  double(kernel.numReductions);
  double shuffles = llvm::Log2_64(inSubgroup), loads = 0;
  if (left > 1) {
    bool takesTwo = left > std::max(kMergedAtOnce, inSubgroup);
    if (left <= inSubgroup) {
      shuffles += llvm::Log2_64(left);
      loads = 1;
    } else {
      loads = takesTwo ? 2 * std::sqrt(double(left)) : double(left);
    }
    // Rows that do not fit in workgroup memory together are merged in batches.
    double bytes = 4 * values / double(numMerges) *
                   double(usage.workgroupSize) / double(inSubgroup);
    double batches = std::ceil(bytes / double(getMergeMemory(search.target)));
    usage.once.add(values, machine.workgroupWord);
    usage.once.barriers += double(numMerges) * batches * (takesTwo ? 2 : 1);
    usage.workgroupMemory += static_cast<int64_t>(
        bytes / batches * (double(numMerges) * batches > 1 ? 2 : 1));
  }
  usage.once.add(values * shuffles, machine.shuffle);
  usage.once.add(values * loads, machine.workgroupWord);
  usage.once.add(values * (shuffles + loads) * kOpsPerMerge, machine.op);
}

/// Adds the work of Emit/Skeletons/Relay.h to a round.
void Lister::addRelays(const Candidate &candidate, double rows,
                       Usage &usage) const {
  if (numOrdered == 0)
    return;
  int64_t span = candidate.slots * candidate.run * candidate.reducers;
  double all = rows * double(span), own = all / double(candidate.reducers);
  double repeated = (all - own) * double(orderedOps);
  if (countInOneSubgroup(candidate) == candidate.reducers) {
    // A shuffle moves a word of elements, and costs as much as loading that
    // from workgroup memory, since the reducers all read the same lane.
    double words = all * double(findLargestInput(kernel)->elementBytes) / 4;
    usage.step.add(words * double(numOrdered), machine.workgroupWord);
    usage.step.add(repeated, machine.op);
    // Each reducer loads all that is left after the last round.
    if (int64_t left = kernel.sizes[last] % span) {
      usage.once.waits += 1;
      usage.once.time += rows * double(left) / double(candidate.run) *
                         machine.request * double(machine.lanes) /
                         double(candidate.reducers);
    }
    return;
  }
  // The reducers of a row read the same words, four at a time, in a loop.
  usage.workgroupMemory += countRelayBytes(search.root, toAttribute(candidate));
  usage.step.add(own * double(numOrdered), machine.workgroupWord);
  usage.step.time += all / 4 * double(numOrdered) * machine.workgroupWord +
                     repeated * machine.op;
  usage.step.barriers += 2 * double(numOrdered);
}

Usage Lister::describe(const Candidate &candidate) const {
  int64_t span = candidate.slots * candidate.run * candidate.reducers;
  double rows = 1, onAxis = 1, lines = 1;
  Usage usage;
  for (unsigned loop : kernel.parallelLoops) {
    rows *= double(candidate.tile[loop]);
    (llvm::is_contained(candidate.axis, loop) ? onAxis : usage.workgroups) *=
        std::ceil(double(kernel.sizes[loop]) / double(candidate.tile[loop]));
  }
  usage.workgroups *= std::ceil(onAxis / double(candidate.teams));
  usage.workgroupSize = candidate.teams * candidate.reducers;
  for (unsigned loop : ArrayRef(kernel.reductionLoops).drop_back())
    lines *= double(kernel.sizes[loop]);

  // What a subgroup does in one slot.
  int64_t length = kernel.sizes[last];
  bool isAligned =
      aligned && rows == 1 && numOrdered == 0 && length >= 2 * candidate.run;
  const Workload &view = isAligned ? *aligned : kernel;
  SmallVector<int64_t, 8> tile = candidate.tile;
  tile[last] = candidate.run;
  SubgroupTile subgroup(view, tile, machine);
  if (candidate.areLast)
    subgroup.spread(candidate.axis, candidate.teams);
  subgroup.spread(last, candidate.reducers);
  if (!candidate.areLast)
    subgroup.spread(candidate.axis, candidate.teams);

  // A static row of fewer than two rounds needs no loop, and stays in
  // registers.
  int64_t numRuns = length / candidate.run;
  int64_t numSlots = llvm::divideCeilSigned(numRuns, candidate.reducers);
  bool isHeld = !kernel.isDynamic[last] && lines == 1 && numOrdered == 0 &&
                numRuns < 2 * candidate.slots * candidate.reducers;
  double slots = double(isHeld ? numSlots : candidate.slots);
  bool repeats = kernel.numPasses > 1 && !isHeld;
  double ops = rows * double(kernel.opsPerIteration) *
               (repeats ? 1 + kRecomputedShare : 1);
  Work slot, later;
  slot.add(ops * double(candidate.run), machine.op);
  for (const ArrayAccess &access : view.inputs)
    subgroup.addAccess(access, slot, /*isRootInput=*/true);
  for (const ArrayAccess &access : view.laterPasses)
    if (!access.isReload || !isHeld)
      subgroup.addAccess(access, later);
  // The passes run one after another, and so share their registers.
  slot.waits += repeats ? double(kernel.numPasses - 1) : later.waits;
  later.loadedRegisters = 0;
  slot.add(1, later);
  usage.step.add(slots, slot);
  usage.steps =
      lines * (numOrdered > 0 ? std::ceil(double(length) / double(span))
                              : double(numSlots) / std::max(slots, 1.0));
  usage.carriedRegisters =
      rows * double(kernel.resultRegisters) +
      (isHeld && kernel.numPasses > 1 ? rows * slots * double(candidate.run)
                                      : 0);

  // What follows the last whole round: slots of which some reducers may have
  // none, and the edges.
  usage.once.time = machine.subgroupStart;
  if (int64_t left = isHeld ? 0 : numSlots % candidate.slots) {
    usage.once.waits +=
        slot.waits * (kernel.isDynamic[last] ? double(left) : 1);
    usage.once.size += slot.size * double(left);
  }
  if (numRuns % candidate.reducers != 0)
    usage.once.add(lines * rows * kOpsPerDroppedRun, machine.op);
  if (candidate.run > 1 && (isAligned || length % candidate.run != 0)) {
    double edges = std::ceil(double((isAligned ? 2 : 1) * (candidate.run - 1)) /
                             double(candidate.reducers));
    usage.once.time += lines * edges * slot.time / double(candidate.run);
    usage.once.size += edges * slot.size / double(candidate.run);
  }

  usage.once.add(rows * double(kernel.opsPerRow), machine.op);
  for (unsigned loop : kernel.parallelLoops)
    if (kernel.isDynamic[loop] && loop != kernel.parallelLoops.front())
      usage.once.time += machine.division;
  for (const ArrayAccess &access : kernel.perRow)
    subgroup.addAccess(access, usage.once);
  addMerges(candidate, rows, usage);
  addRelays(candidate, rows, usage);
  return usage;
}

double Lister::estimate(const Usage &usage) const {
  bool leavesIdle = usage.workgroups < double(machine.units) &&
                    findLargestInput(kernel)->arrayBytes >=
                        kStreamedBytes * double(machine.units);
  return estimateTime(usage, machine) * (leavesIdle ? kIdleUnitFactor : 1);
}

//===----------------------------------------------------------------------===//
// The candidates
//===----------------------------------------------------------------------===//

/// Whether `candidate`, of which `usage` is the description, keeps to the
/// limits that its time does not show.
bool Lister::isSound(const Candidate &candidate, const Usage &usage) const {
  if (machine.loopLimit > 0 && kernel.isDynamic[last] &&
      candidate.slots * candidate.run * candidate.reducers < kMinDynamicSpan)
    return false;
  // Neighbouring reducers must span a cache line, or as much as they can of
  // one.
  // Those that relay each repeat the arithmetic, so there need be no more of
  // them than that takes with the widest accesses.
  int64_t bytes = findLargestInput(kernel)->elementBytes;
  int64_t covered = candidate.reducers * candidate.run;
  int64_t most =
      numOrdered > 0 ? machine.lineBytes / machine.accessBytes : machine.lanes;
  if (!candidate.areLast && candidate.reducers < most &&
      covered * bytes < machine.lineBytes &&
      (covered < kernel.sizes[last] || llvm::product_of(candidate.tile) > 1))
    return false;
  double live = countLiveRegisters(usage, machine);
  if (machine.unitRegisters > 0 &&
      live * kRegisterMargin * double(usage.workgroupSize) >
          double(machine.unitRegisters))
    return false;
  if (candidate.slots > 1 && usage.step.loadedRegisters > kMaxLoadedRegisters)
    return false;
  if (candidate.slots * llvm::product_of(candidate.tile) > 1 &&
      live > kMaxLiveRegisters)
    return false;
  return numOrdered == 0 ||
         !findRunProblem(search.root, toAttribute(candidate), search.target);
}

/// Tries the lengths of a run, and the numbers of them in a round.
void Lister::tryRounds(Candidate &candidate,
                       std::pair<double, Candidate> &best) {
  int64_t rows = llvm::product_of(candidate.tile), length = kernel.sizes[last];
  // A run is one access to each array along the row, as wide as is known to be
  // aligned. In a longer one the lanes would be apart. A shorter one is only
  // for rows that would otherwise leave reducers idle, or for lanes that lie
  // along another loop.
  const Workload &view =
      aligned && rows == 1 && numOrdered == 0 ? *aligned : kernel;
  int64_t longest = 0;
  for (const ArrayAccess &access : getAccesses(view)) {
    if (access.strides[last] != 1)
      continue;
    int64_t width = access.mayMerge
                        ? std::min(access.alignment,
                                   machine.accessBytes / access.elementBytes)
                        : 1;
    longest = longest ? std::min(longest, width) : width;
  }
  longest = std::max<int64_t>(longest, 1);
  bool isShort = candidate.areLast ||
                 (length > longest && length < longest * candidate.reducers);
  for (candidate.run = isShort ? 1 : longest; candidate.run <= longest;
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
      Usage usage = describe(candidate);
      double time = estimate(usage);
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
        candidate.tile[loop] * findLargestInput(kernel)->elementBytes;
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
  int64_t largest = std::min<int64_t>(
      {kMaxWorkgroup, limits.workgroupInvocations, limits.workgroupSize[0]});
  for (candidate.reducers = 2; candidate.reducers <= largest;
       candidate.reducers *= 2) {
    std::pair<double, Candidate> best = {INFINITY, {}};
    for (int64_t teams : listTeams(candidate, largest / candidate.reducers)) {
      candidate.teams = teams;
      int64_t size = teams * candidate.reducers;
      // Reducers that come last can relay by shuffles only in a lone subgroup.
      int64_t least = numOrdered > 0 ? machine.lanes : kMinWorkgroup;
      if (size >= std::min(least, largest) &&
          (size <= kMaxWorkgroupOfRows || teams == 1 || candidate.areLast))
        tryRounds(candidate, best);
    }
    if (best.first == INFINITY)
      continue;
    StrategyAttr strategy = toAttribute(best.second);
    if (!findStrategyProblem(search.root, strategy, search.target))
      search.offer(strategy, best.first);
  }
}

/// Tries the tiles of some loops. Each comes with its largest.
void Lister::tryTiles(Candidate &candidate,
                      ArrayRef<std::pair<unsigned, int64_t>> loops) {
  if (loops.empty()) {
    if (llvm::product_of(candidate.tile) <= machine.maxRows)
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
  const ArrayAccess &largest = *findLargestInput(kernel);
  // The innermost loop that indexes the largest input, or the one along which
  // that is contiguous, and the innermost that does not index it.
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
    tiled.emplace_back(*own, candidate.areLast ? width : kMaxRowTile);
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
  Lister lister(search);
  return lister.estimate(lister.describe(candidate));
}
