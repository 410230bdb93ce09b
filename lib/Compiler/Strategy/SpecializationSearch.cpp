//===- SpecializationSearch.cpp - Which sizes get a kernel ----------------===//
//
// A copy for each combination of small, large, odd and aligned sizes would be
// hundreds of kernels, and most of them would gain nothing. So the search asks
// the cost model where copies are needed:
//
//   1. It picks *samples*, combinations of sizes such as (1, 512) or (7, 511).
//   2. For each, it makes the kernel static and searches for its strategy. That
//      gives the time which the dynamic kernel should come close to.
//   3. It takes a sample at which the kernels so far are much slower than that.
//      The sample's strategy makes a specialization for sizes near the sample,
//      and those sets of sizes are widened for as long as no sample suffers.
//   4. It keeps the one of those candidates that gains most, and repeats from 3
//      until none gains enough.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Strategy/SpecializationSearch.h"

#include "Compiler/IR/Types.h"
#include "Compiler/Strategy/Families.h"
#include "Compiler/Strategy/StrategySearch.h"

#include <set>

using namespace mlir;
using namespace mlir::tospirv;

/// Sets of sizes start and end at the edges of *bands*, which start here. Tiles
/// are at most a few dozen long, so small sizes need narrow bands. Beyond them
/// a size only decides how many workgroups there are to fill the device.
static constexpr int64_t kBands[] = {1, 2, 4, 8, 16, 32, 128, 2048};
/// The sizes that are sampled in all combinations: a single row, less than a
/// tile, and many tiles with and without a ragged edge.
static constexpr int64_t kTinySamples[] = {1, 7};
static constexpr int64_t kLargeSample = 512;
/// A size for each of the other bands. These are sampled for one loop at a
/// time, and for all at once.
static constexpr int64_t kFineSamples[] = {3, 8, 16, 64, 4096};
/// Such a sample counts for less, since it stands for fewer calls. One in which
/// all sizes but one are large counts for more, since such calls take longest.
static constexpr double kFineWeight = 0.4, kMainWeight = 2;
/// Each sample costs a search. This many are all combinations of three sizes.
static constexpr size_t kMaxCombinations = 64;
/// The samples that are made candidates in each round, the worst served first.
static constexpr size_t kCandidatesPerRound = 8;
/// The bytes of the widest access on a GPU.
static constexpr int64_t kAccessBytes = 16;

/// A kernel that takes up to this many times the static time is good enough.
static constexpr double kSlack = 1.15;
/// A specialization must gain this factor beyond the slack, multiplied over all
/// samples. So none with a weight of 1 stays above 1.15 * 1.15 times.
static constexpr double kLeastGain = 1.15;
/// The weight of a gain within the slack. It only breaks ties.
static constexpr double kTieWeight = 0.01;
/// A launch is taken to cost as much as starting this many workgroups on each
/// unit. Beside that, the strategy of a tiny kernel does not matter.
static constexpr double kLaunchWorkgroups = 32;
/// The cost model is asked about static kernels. These factors are guesses at
/// what a dynamic size adds: its arithmetic; an address and a guard for each
/// row, if the size may be less than a tile; and the loads that such rows no
/// longer share, if they are neighbours under a convolution's window. On a CPU
/// an address takes as long as a load at which all lanes have the same.
static constexpr double kDynamicCost = 1.02, kClampingCost = 1.1,
                        kClampingCostOnCPU = 1.3, kWindowCost = 1.5;
/// The cost model has errors, which cancel only if the strategy is that of the
/// static kernel. Any other is taken to be this much slower than it seems.
static constexpr double kUncertainty = 1.15;

/// A value for each dynamic size that the root's loops depend on.
using Point = SmallVector<int64_t, 4>;

namespace {
/// A copy of the kernel that assumes some sizes.
struct Probe {
  OwningOpRef<ModuleOp> module;
  KernelRootOpInterface root;
  /// These are for `Planner::target` and `Planner::runningTarget`. Only a
  /// sample has the first.
  std::optional<Search> search, running;
  DenseMap<Attribute, double> times;
};

struct Sample {
  Point point;
  double weight;
  /// The strategy and the time of the static kernel.
  Attribute strategy;
  double time;
};

struct Candidate : Specialization {
  /// The sample that it was made for.
  const Sample *origin = nullptr;
};

class Planner {
public:
  Planner(KernelOp kernel, const TargetDescription &target,
          ArrayRef<DynamicSize> sizes, ArrayRef<SizeSet> likely);

  SmallVector<Specialization, 0> run(size_t limit, size_t rank);

private:
  Probe &getProbe(ArrayRef<int64_t> point);
  bool isValid(const Specialization &candidate);
  int64_t fit(size_t size, int64_t wanted) const;
  void addSample(const Point &point, double weight);
  void addCombinations(int64_t large);
  void pickSamples();

  double estimate(Attribute strategy, const Point &point);
  double getSurcharge(StrategyAttr strategy, const Workload &workload,
                      unsigned loop, const SizeSet &set) const;
  double estimate(const Specialization &candidate, const Point &point);
  double getLoss(const Specialization &candidate, const Sample &sample);
  SmallVector<double> getLosses(ArrayRef<Candidate> chosen);
  double getGain(const Specialization &candidate, ArrayRef<double> losses);

  SizeSet getBand(size_t size, int64_t value) const;
  std::optional<Candidate> makeCandidate(const Sample &sample);
  void widen(Candidate &candidate, ArrayRef<double> losses);
  SmallVector<Candidate, 0> choose(size_t limit);

  KernelOp kernel;
  linalg::GenericOp root;
  const TargetDescription &target;
  /// The same, but with no cost for compiling. That cost decides the strategy
  /// of a small static kernel, but is no part of the time that it takes.
  TargetDescription runningTarget;
  ArrayRef<DynamicSize> sizes;
  ArrayRef<SizeSet> likely;
  /// The first so many of `sizes` are those of the root's loops.
  size_t numVarying;
  /// What every specialization assumes.
  SmallVector<SizeSet, 4> common;
  /// What a size must be a multiple of for the widest accesses.
  int64_t alignment = 1;
  /// The time of a launch that does nothing.
  double launch = 0;
  Specialization general;
  SmallVector<Sample, 0> samples;
  std::map<Point, Probe> probes;
};
} // namespace

Planner::Planner(KernelOp kernel, const TargetDescription &target,
                 ArrayRef<DynamicSize> sizes, ArrayRef<SizeSet> likely)
    : kernel(kernel), root(kernel.getRoot().getOperation()), target(target),
      runningTarget(target), sizes(sizes), likely(likely),
      numVarying(llvm::count_if(
          sizes, [](const DynamicSize &size) { return !size.loops.empty(); })) {
  runningTarget.costs["compilation"] = 0;
  for (auto [size, set] : llvm::zip_equal(sizes, likely)) {
    // Reading a padded tensor takes a branch only if it may be empty.
    common.push_back(set.isSingle() ? SizeSet::only(set.min)
                                    : SizeSet{size.isPadded ? 1 : 0});
  }
  for (Type type : kernel.getBodyFunction().getArgumentTypes())
    if (auto array = dyn_cast<MemRefType>(type);
        array && !array.hasStaticShape())
      alignment = std::max<int64_t>(
          alignment, kAccessBytes / getStorageSize(array.getElementType()));
  for (const ArrayAccess &input : Workload(root, target).inputs)
    alignment = std::max(alignment, kAccessBytes / input.elementBytes);
  Machine machine = Machine::get(target);
  launch = kLaunchWorkgroups * machine.workgroupStart * double(machine.units);
  general.sets.resize(sizes.size());
}

//===----------------------------------------------------------------------===//
// Samples
//===----------------------------------------------------------------------===//

/// Returns the kernel with the sizes of `point`, of which any may be dynamic.
/// Its root is null if it cannot have them.
Probe &Planner::getProbe(ArrayRef<int64_t> point) {
  auto [entry, isNew] = probes.try_emplace(Point(point));
  Probe &probe = entry->second;
  if (!isNew)
    return probe;
  SmallVector<SizeSet, 4> sets = common;
  for (auto [set, size] : llvm::zip(sets, point))
    if (ShapedType::isStatic(size))
      set = SizeSet::only(size);
  probe.module = ModuleOp::create(kernel.getLoc());
  probe.module.get()->setAttr(TargetAttr::kAttrName, getTargetAttr(kernel));
  KernelOp copy = kernel.clone();
  probe.module->push_back(copy);
  auto isAddressable = [](Type type) {
    double count = 1;
    if (auto tensor = dyn_cast<RankedTensorType>(type))
      for (int64_t size : tensor.getShape())
        count *= double(std::max<int64_t>(size, 1));
    return count <= SizeSet::kMaxSize;
  };
  if (succeeded(assumeSizes(copy, sizes, sets)) && copy.getRoot() &&
      llvm::all_of(copy.getRoot()->getOperandTypes(), isAddressable)) {
    probe.root = copy.getRoot();
    probe.running.emplace(cast<linalg::GenericOp>(*probe.root), runningTarget);
  }
  return probe;
}

/// Whether the strategy suits the kernel with those sizes static that are so in
/// `candidate`. Some strategies need a loop to be static.
bool Planner::isValid(const Specialization &candidate) {
  Point point;
  for (const SizeSet &set : ArrayRef(candidate.sets).take_front(numVarying))
    point.push_back(set.isSingle() ? set.min : ShapedType::kDynamic);
  KernelRootOpInterface copy = getProbe(point).root;
  auto ignore = [&] {
    InFlightDiagnostic error = copy.emitError();
    error.abandon();
    return error;
  };
  return copy &&
         succeeded(copy.verifyStrategy(candidate.strategy, target, ignore));
}

/// Returns a likely value of `sizes[size]` that is near `wanted`, and odd if
/// that is.
int64_t Planner::fit(size_t size, int64_t wanted) const {
  const SizeSet &set = likely[size];
  int64_t value = std::clamp(wanted, set.min, set.max);
  if (wanted % 2 == 1 && value % 2 == 0 && !set.isSingle())
    value += value > set.min ? -1 : 1;
  return set.isSingle() ? value
                        : std::max(value - value % set.divisor,
                                   std::max(set.min, set.divisor));
}

void Planner::addSample(const Point &point, double weight) {
  if (llvm::is_contained(point, 0) ||
      llvm::any_of(samples,
                   [&](const Sample &known) { return known.point == point; }))
    return;
  Probe &probe = getProbe(point);
  if (!probe.root)
    return;
  probe.search.emplace(probe.running->root, target).run();
  if (Attribute strategy = probe.search->getStrategy(0))
    samples.push_back({point, weight, strategy, estimate(strategy, point)});
}

/// Samples the combinations of tiny, odd and `large` sizes. If those are too
/// many, it takes the ones in which most sizes are `large`.
void Planner::addCombinations(int64_t large) {
  SetVector<Point, SmallVector<Point, 0>, std::set<Point>> points;
  Point base;
  for (size_t size : llvm::seq(numVarying))
    base.push_back(fit(size, large));
  points.insert(base);
  for (size_t next = 0;
       next < points.size() && points.size() < kMaxCombinations; ++next) {
    for (size_t size : llvm::seq(numVarying)) {
      for (int64_t value : {kTinySamples[0], kTinySamples[1], large - 1}) {
        Point point = points[next];
        if (std::exchange(point[size], fit(size, value)) == base[size])
          points.insert(point);
      }
    }
  }
  for (const Point &point : points) {
    size_t numChanged = llvm::count_if(llvm::seq(numVarying), [&](size_t size) {
      return point[size] != base[size];
    });
    addSample(point, numChanged <= 1 ? kMainWeight : 1);
  }
}

void Planner::pickSamples() {
  auto getUniform = [&](int64_t wanted) {
    return llvm::map_to_vector<4>(
        llvm::seq(numVarying), [&](size_t size) { return fit(size, wanted); });
  };
  // With many dynamic sizes, no array could have all of them large.
  int64_t large = kLargeSample;
  while (large > 2 * kTinySamples[1] && !getProbe(getUniform(large)).root)
    large /= 2;
  addCombinations(large);
  addSample(getUniform(large - 1), 1);
  for (int64_t value : kFineSamples) {
    addSample(getUniform(value), kFineWeight);
    for (size_t size : llvm::seq(numVarying)) {
      Point point = getUniform(large);
      point[size] = fit(size, value);
      addSample(point, kFineWeight);
    }
  }
}

//===----------------------------------------------------------------------===//
// Times
//===----------------------------------------------------------------------===//

/// Returns the time of a launch of the static kernel for `point`.
double Planner::estimate(Attribute strategy, const Point &point) {
  Probe &probe = getProbe(point);
  if (!probe.root)
    return 0;
  auto [entry, isNew] = probe.times.try_emplace(strategy);
  if (isNew)
    entry->second = launch + probe.running->estimate(strategy);
  return entry->second;
}

/// Whether `loop` of `root` moves a window over an input.
static bool slidesWindow(linalg::GenericOp root, unsigned loop) {
  return llvm::any_of(root.getIndexingMapsArray(), [&](AffineMap map) {
    return llvm::any_of(map.getResults(), [&](AffineExpr index) {
      return index.getKind() == AffineExprKind::Add &&
             index.isFunctionOfDim(loop);
    });
  });
}

/// Returns by what factor `strategy` is slower than the cost model thinks, if
/// all that is known of the size of `loop` is that it is in `set`.
double Planner::getSurcharge(StrategyAttr strategy, const Workload &workload,
                             unsigned loop, const SizeSet &set) const {
  bool isCPU = target.deviceKind == DeviceKind::CPU;
  int64_t tile = strategy.getTile()[loop];
  if (llvm::is_contained(workload.parallelLoops, loop)) {
    // A staged block is clamped once, as it is loaded.
    if (tile <= std::max(set.min, set.divisor) || strategy.getStaging() > 0)
      return 1;
    if (slidesWindow(root, loop))
      return kWindowCost;
    return isCPU ? kClampingCostOnCPU : kClampingCost;
  }
  // A reduction becomes a loop over whole tiles and one over the rest. Lavapipe
  // ends each with one more iteration, in which all lanes are masked.
  int64_t iterations =
      llvm::divideCeilSigned(workload.sizes[loop], strategy.getReducers());
  return isCPU ? 1 + double(tile) / double(iterations) : 1;
}

/// Returns the time of `candidate` when it is called with `point`.
double Planner::estimate(const Specialization &candidate, const Point &point) {
  auto tiled = dyn_cast<StrategyAttr>(candidate.strategy);
  // A size that is not known to be aligned is no better than an odd one.
  Point odd = point;
  double factor = 1;
  for (auto [value, size, set] : llvm::zip(odd, sizes, candidate.sets)) {
    if (set.isSingle())
      continue;
    factor *= kDynamicCost;
    if (value % 2 == 0 && set.divisor % alignment != 0)
      --value;
    if (tiled)
      for (unsigned loop : size.loops)
        factor *=
            getSurcharge(tiled, getProbe(point).running->kernel, loop, set);
  }
  double time = std::max(estimate(candidate.strategy, point),
                         estimate(candidate.strategy, odd));
  return launch + (time - launch) * factor;
}

/// Returns how badly `candidate` serves `sample`, as a logarithm.
double Planner::getLoss(const Specialization &candidate, const Sample &sample) {
  // The cap keeps sums finite if the cost model knows no time for a strategy.
  constexpr double kWorstRatio = 1000;
  double time = estimate(candidate, sample.point);
  if (candidate.strategy != sample.strategy)
    time = launch + (time - launch) * kUncertainty;
  double ratio = std::clamp(time / sample.time, 1.0, kWorstRatio);
  return sample.weight * (std::log(std::max(ratio / kSlack, 1.0)) +
                          kTieWeight * std::log(ratio));
}

static bool takes(const Specialization &candidate, const Sample &sample) {
  return llvm::all_of(llvm::zip(candidate.sets, sample.point), [](auto entry) {
    return std::get<0>(entry).contains(std::get<1>(entry));
  });
}

/// Returns the loss at each sample if the schedule tries `chosen` in order.
SmallVector<double> Planner::getLosses(ArrayRef<Candidate> chosen) {
  return llvm::map_to_vector(samples, [&](const Sample &sample) {
    for (const Candidate &candidate : chosen)
      if (takes(candidate, sample))
        return getLoss(candidate, sample);
    return getLoss(general, sample);
  });
}

/// Returns by how much `losses` fall if the schedule tries `candidate` first.
double Planner::getGain(const Specialization &candidate,
                        ArrayRef<double> losses) {
  double gain = 0;
  for (auto [sample, loss] : llvm::zip_equal(samples, losses))
    if (takes(candidate, sample))
      gain += loss - getLoss(candidate, sample);
  return gain;
}

//===----------------------------------------------------------------------===//
// Choosing
//===----------------------------------------------------------------------===//

/// Returns the narrowest set that a specialization for `value` may assume.
SizeSet Planner::getBand(size_t size, int64_t value) const {
  if (common[size].isSingle())
    return common[size];
  const int64_t *next = llvm::upper_bound(kBands, value);
  return {*std::prev(next),
          next == std::end(kBands) ? SizeSet::kMaxSize : *next - 1,
          value % alignment == 0 ? alignment : 1};
}

std::optional<Candidate> Planner::makeCandidate(const Sample &sample) {
  Candidate candidate{{common, sample.strategy}, &sample};
  for (auto [size, value] : llvm::enumerate(sample.point))
    candidate.sets[size] = getBand(size, value);
  for (size_t rank = 1; candidate.strategy && !isValid(candidate); ++rank)
    candidate.strategy = getProbe(sample.point).search->getStrategy(rank);
  return candidate.strategy ? std::optional(candidate) : std::nullopt;
}

/// Gives each size in turn the set that gains most. Among equals it takes the
/// widest, which also serves the sizes between the samples.
void Planner::widen(Candidate &candidate, ArrayRef<double> losses) {
  double best = getGain(candidate, losses);
  for (size_t size : llvm::seq(numVarying)) {
    if (common[size].isSingle())
      continue;
    Candidate wider = candidate;
    auto consider = [&](const SizeSet &set) {
      wider.sets[size] = set;
      if (double gain = getGain(wider, losses);
          gain >= best && isValid(wider)) {
        best = gain;
        candidate.sets[size] = set;
      }
    };
    // One end at a time, since the samples below do not affect those above.
    SizeSet start = candidate.sets[size];
    for (int64_t band : kBands)
      if (band > start.max + 1)
        consider({start.min, band - 1, start.divisor});
    consider({start.min, SizeSet::kMaxSize, start.divisor});
    start = candidate.sets[size];
    for (int64_t band : llvm::reverse(kBands))
      if (band < start.min)
        consider({band, start.max, start.divisor});
    start = candidate.sets[size];
    consider({start.min, start.max, 1});
  }
}

SmallVector<Candidate, 0> Planner::choose(size_t limit) {
  auto getTotal = [&](ArrayRef<Candidate> chosen) {
    return llvm::sum_of(getLosses(chosen));
  };
  SmallVector<Candidate, 0> chosen;
  // A later candidate may make an earlier one needless, and so free its place.
  for (size_t round = 0; round < 2 * limit && chosen.size() < limit; ++round) {
    SmallVector<double> losses = getLosses(chosen);
    auto worst = llvm::to_vector(llvm::seq(samples.size()));
    llvm::sort(worst, [&](size_t lhs, size_t rhs) {
      return std::pair(-losses[lhs], lhs) < std::pair(-losses[rhs], rhs);
    });
    std::optional<Candidate> best;
    double bestGain = std::log(kLeastGain);
    for (size_t number : ArrayRef(worst).take_front(kCandidatesPerRound)) {
      std::optional<Candidate> candidate = makeCandidate(samples[number]);
      if (!candidate)
        continue;
      widen(*candidate, losses);
      widen(*candidate, losses);
      if (double gain = getGain(*candidate, losses); gain > bestGain) {
        best = candidate;
        bestGain = gain;
      }
    }
    if (!best)
      break;
    chosen.insert(chosen.begin(), *best);

    for (size_t number = chosen.size() - 1; number > 0; --number) {
      SmallVector<Candidate, 0> without = chosen;
      without.erase(without.begin() + number);
      if (getTotal(without) - getTotal(chosen) <= std::log(kLeastGain))
        chosen = std::move(without);
    }
  }
  return chosen;
}

SmallVector<Specialization, 0> Planner::run(size_t limit, size_t rank) {
  pickSamples();
  SmallVector<Candidate, 0> chosen;
  // Whoever states all sizes gets the static kernel for them.
  if (llvm::all_of(ArrayRef(common).take_front(numVarying),
                   std::mem_fn(&SizeSet::isSingle))) {
    for (const Sample &sample : samples)
      chosen.push_back({{common, sample.strategy}, &sample});
  } else {
    general.strategy = searchStrategy(root, target, /*rank=*/0);
    chosen = choose(limit);
  }

  SmallVector<Specialization, 0> result;
  for (const Candidate &candidate : chosen) {
    Specialization ranked{
        candidate.sets,
        getProbe(candidate.origin->point).search->getStrategy(rank)};
    result.push_back(rank > 0 && ranked.strategy && isValid(ranked)
                         ? ranked
                         : Specialization(candidate));
  }
  return result;
}

SmallVector<Specialization, 0>
tospirv::searchSpecializations(KernelOp kernel, const TargetDescription &target,
                               ArrayRef<DynamicSize> sizes,
                               ArrayRef<SizeSet> likely, size_t limit,
                               size_t rank) {
  return Planner(kernel, target, sizes, likely).run(limit, rank);
}
