//===- SampledKernel.cpp - A kernel at some of its sizes ------------------===//

#include "Compiler/Strategy/SampledKernel.h"

#include "Compiler/IR/Types.h"
#include "llvm/Support/xxhash.h"

#include <set>

using namespace mlir;
using namespace mlir::tospirv;

/// The sizes that are sampled in all combinations: a single row, less than a
/// tile, and many tiles with and without a ragged edge.
static constexpr int64_t kTinySamples[] = {1, 7};
static constexpr int64_t kLargeSample = 512;
/// No call has more than three sizes that large. Where there are more, this one
/// takes its place, and `kLargeSample` is sampled for one size at a time.
static constexpr size_t kMaxLargeSizes = 3;
static constexpr int64_t kMediumSample = 64;
/// Sizes between and beyond those. These are sampled for one loop at a time,
/// and for all at once.
static constexpr int64_t kFineSamples[] = {3, 8, 16, 64, 4096};
/// One of those counts for less, since it stands for fewer calls. One in which
/// all sizes but one are large counts for more, since such calls take longest.
static constexpr double kFineWeight = 0.4, kMainWeight = 2;
/// With one tiny size, a call is short even if the others are 512, and its time
/// goes to waiting. Memory decides only where they are larger, as for one query
/// against a long cache. So those are sampled too.
static constexpr int64_t kHugeSamples[] = {2000, 4096};
/// A specialization is widened until some sample suffers, and may then be fifty
/// times too slow where there is none. So further samples are *scattered* over
/// combinations of these sizes. Their number depends on that of the sizes.
static constexpr int64_t kScatteredSamples[] = {
    1, 2, 3, 5, 8, 12, 16, 23, 32, 64, 77, 128, 200, 333, 512, 1024};
static constexpr size_t kNumScattered[] = {0, 16, 48, 112};
static constexpr double kScatteredWeight = 0.2;
/// Each sample costs a search. This many are all combinations of three sizes.
static constexpr size_t kMaxCombinations = 64;
/// The bytes of the widest access on a GPU.
static constexpr int64_t kAccessBytes = 16;

/// A launch is taken to cost as much as starting this many workgroups on each
/// unit, which is a microsecond or a few. Beside that, the strategy of a tiny
/// kernel does not matter.
static constexpr double kLaunchWorkgroups = 128;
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

SampledKernel::SampledKernel(KernelOp kernel, const TargetDescription &target,
                             ArrayRef<DynamicSize> sizes,
                             ArrayRef<SizeSet> likely)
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
  pickSamples();
}

//===----------------------------------------------------------------------===//
// Samples
//===----------------------------------------------------------------------===//

/// Returns the kernel with the sizes of `point`, of which any may be dynamic.
/// Its root is null if it cannot have them.
SampledKernel::Probe &SampledKernel::getProbe(ArrayRef<int64_t> point) {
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

Attribute SampledKernel::getStrategy(const Sample &sample, size_t rank) {
  return getProbe(sample.point).search->getStrategy(rank);
}

bool SampledKernel::isValid(const Specialization &candidate) {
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
int64_t SampledKernel::fit(size_t size, int64_t wanted) const {
  const SizeSet &set = likely[size];
  int64_t value = std::clamp(wanted, set.min, set.max);
  if (wanted % 2 == 1 && value % 2 == 0 && !set.isSingle())
    value += value > set.min ? -1 : 1;
  return set.isSingle() ? value
                        : std::max(value - value % set.divisor,
                                   std::max(set.min, set.divisor));
}

SampledKernel::Point SampledKernel::fitAll(int64_t wanted) const {
  return llvm::map_to_vector<4>(llvm::seq(numVarying),
                                [&](size_t size) { return fit(size, wanted); });
}

void SampledKernel::addSample(const Point &point, double weight) {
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
void SampledKernel::addCombinations(int64_t large) {
  SetVector<Point, SmallVector<Point, 0>, std::set<Point>> points;
  Point base = fitAll(large);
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

/// Samples `base` with one size at a time changed to `wanted`.
void SampledKernel::addNeighbours(const Point &base, int64_t wanted,
                                  double weight) {
  for (size_t size : llvm::seq(numVarying)) {
    Point point = base;
    point[size] = fit(size, wanted);
    addSample(point, weight);
  }
}

void SampledKernel::addScattered() {
  size_t count =
      kNumScattered[std::min(numVarying, std::size(kNumScattered)) - 1];
  for (size_t number : llvm::seq(count)) {
    Point point;
    for (size_t size : llvm::seq(numVarying)) {
      // Unlike a random number, a hash is the same in every build.
      std::array place = {uint8_t(number), uint8_t(size)};
      uint64_t hash = llvm::xxh3_64bits(place);
      point.push_back(
          fit(size, kScatteredSamples[hash % std::size(kScatteredSamples)]));
    }
    addSample(point, kScatteredWeight);
  }
}

void SampledKernel::pickSamples() {
  int64_t large = numVarying > kMaxLargeSizes ? kMediumSample : kLargeSample;
  // An array may be unable to have so many elements.
  while (large > 2 * kTinySamples[1] && !getProbe(fitAll(large)).root)
    large /= 2;
  addCombinations(large);
  addNeighbours(fitAll(large), kLargeSample, kMainWeight);
  addSample(fitAll(large - 1), 1);
  addSample(fitAll(kHugeSamples[1]), kMainWeight);
  for (int64_t value : kFineSamples) {
    addSample(fitAll(value), kFineWeight);
    addNeighbours(fitAll(large), value, kFineWeight);
  }
  for (int64_t value : kTinySamples)
    for (int64_t huge : kHugeSamples)
      addNeighbours(fitAll(huge), value, kMainWeight);
  addScattered();
}

//===----------------------------------------------------------------------===//
// Times
//===----------------------------------------------------------------------===//

/// Returns the time of a launch of the static kernel for `point`.
double SampledKernel::estimate(Attribute strategy, const Point &point) {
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
double SampledKernel::getSurcharge(StrategyAttr strategy,
                                   const Workload &workload, unsigned loop,
                                   const SizeSet &set) const {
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
double SampledKernel::estimate(const Specialization &candidate,
                               const Point &point) {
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

double SampledKernel::getSlowdown(const Specialization &candidate,
                                  const Sample &sample) {
  double time = estimate(candidate, sample.point);
  if (candidate.strategy != sample.strategy)
    time = launch + (time - launch) * kUncertainty;
  return time / sample.time;
}
