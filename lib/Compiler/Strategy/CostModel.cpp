//===- CostModel.cpp - How long a strategy would take ---------------------===//

#include "Compiler/Strategy/CostModel.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tospirv;

/// The cache line of an x86 CPU. The estimates for GPUs use it too.
static constexpr int64_t kCacheLineBytes = 64;
/// An array larger than this is taken not to fit in a core's own caches.
static constexpr double kCachedBytes = 3 << 20;
/// If the driver limits loop iterations, each iteration of a reduction of
/// dynamic length must cover this many elements, so that long rows fit.
static constexpr int64_t kMinDynamicSpan = 16;
/// Reducers merge their results in steps that each halve their number. A step
/// is charged as this many shuffles.
static constexpr double kShufflesPerMergeStep = 4;
/// The instructions for a word of a load whose lanes have the same address.
static constexpr double kUniformWordSize = 2;
/// Code that runs once for each tile is not repeated as a loop's body is, so it
/// may be this many times longer before it counts as too long.
static constexpr double kOnceSizeAllowance = 3;

/// Lavapipe keeps a subgroup in one SIMD register, and performs an access whose
/// lanes have different addresses one lane at a time. The times are
/// nanoseconds, fitted to matmuls and copies on an AMD EPYC with AVX2;
/// docs/strategies.md has the method.
static Machine getLavapipe(const TargetDescription &target) {
  Machine machine;
  bool isRecent = target.quirks.fastUniformLoads;
  machine.lanes = target.subgroupSize ? target.subgroupSize : 8;
  machine.wordBytes = target.hasCapability("Int64") ? 8 : 4;
  machine.accessBytes = 4 * machine.wordBytes;
  machine.access = isRecent ? 0.5 : 15;
  machine.word = isRecent ? 5.5 : 45;
  machine.uniformWord = isRecent ? 0.8 : 0;
  machine.line = 0.5;
  machine.stream = 2;
  machine.miss = 40;
  machine.division = 40;
  machine.op = 0.3;
  machine.shuffle = 0.6;
  machine.loopIteration = 3;
  machine.subgroupStart = 15;
  machine.workgroupStart = 30;
  machine.registers = 12;
  machine.spill = 0.4;
  // A body beyond the CPU's cache of decoded instructions runs at half the
  // speed. Where loads are slow, reusing them is worth that.
  machine.maxRows = isRecent ? 128 : 512;
  machine.maxBodySize = isRecent ? 700 : 4000;
  machine.instructionsPerWord = 30;
  // The driver takes 0.3 ms to compile an instruction.
  machine.compilation = 200;
  machine.wantedWorkgroups = 8;
  machine.wantedSubgroups = 8;
  machine.workgroupSizes = {machine.lanes, 64, 256};
  return machine;
}

/// These are estimates, in issue slots: no GPU was measured.
static Machine getGPU(const TargetDescription &target) {
  Machine machine;
  machine.lanes =
      target.getDefaultSubgroupSize() ? target.getDefaultSubgroupSize() : 32;
  machine.wordBytes = 4;
  machine.accessBytes = 16;
  machine.access = 4;
  machine.word = 1;
  machine.uniformWord = 1.5;
  machine.line = 2;
  machine.stream = 1;
  machine.miss = 0;
  machine.division = 20;
  machine.op = 1;
  machine.shuffle = 4;
  machine.loopIteration = 4;
  machine.subgroupStart = 20;
  machine.workgroupStart = 40;
  machine.registers = 64;
  machine.spill = 16;
  machine.maxRows = 64;
  machine.maxBodySize = 500;
  machine.instructionsPerWord = 1;
  machine.compilation = 200;
  machine.wantedWorkgroups = 64;
  machine.wantedSubgroups = 1024;
  machine.workgroupSizes = {64, 128, 256};
  return machine;
}

Machine Machine::get(const TargetDescription &target) {
  Machine machine = target.deviceKind == DeviceKind::CPU ? getLavapipe(target)
                                                         : getGPU(target);
  machine.loopLimit = target.quirks.maxLoopIterations;
  llvm::erase_if(machine.workgroupSizes, [&](int64_t size) {
    return size > std::min(target.limits.workgroupInvocations,
                           target.limits.workgroupSize[0]);
  });
  return machine;
}

namespace {
struct Cost {
  double time = 0;
  /// In instructions.
  double size = 0;
};

class Estimator {
public:
  Estimator(const Workload &kernel, const Candidate &candidate,
            const Machine &machine);
  double run() const;

private:
  int64_t countTiles(unsigned loop) const {
    return llvm::divideCeilSigned(kernel.sizes[loop], candidate.tile[loop]);
  }
  int64_t getWidth(const ArrayAccess &access) const;
  double getCacheTime(const ArrayAccess &access) const;
  void addAccess(const ArrayAccess &access, bool mayShare, Cost &cost) const;

  const Workload &kernel;
  const Candidate &candidate;
  const Machine &machine;
  /// How many iterations of each loop a subgroup covers at a time.
  SmallVector<int64_t, 8> block;
  /// The loops along which its lanes differ.
  SmallVector<unsigned, 4> laneLoops;
};
} // namespace

Estimator::Estimator(const Workload &kernel, const Candidate &candidate,
                     const Machine &machine)
    : kernel(kernel), candidate(candidate), machine(machine),
      block(candidate.tile), laneLoops(candidate.axis) {
  int64_t lanes = machine.lanes;
  if (candidate.reducers > 1) {
    laneLoops.push_back(kernel.reductionLoops.back());
    block[laneLoops.back()] *= std::min(lanes, candidate.reducers);
    lanes = llvm::divideCeilSigned(lanes, candidate.reducers);
  }
  for (unsigned loop : llvm::reverse(candidate.axis)) {
    block[loop] *= std::min(lanes, countTiles(loop));
    lanes = llvm::divideCeilSigned(lanes, countTiles(loop));
  }
}

/// Returns how many elements of a tile GroupAccesses is expected to merge into
/// one access. They must be consecutive, and known to be aligned.
int64_t Estimator::getWidth(const ArrayAccess &access) const {
  int64_t width =
      std::min(access.alignment, machine.accessBytes / access.elementBytes);
  bool isDense = false;
  for (auto [loop, factor] : llvm::enumerate(access.dims.back())) {
    int64_t tile = candidate.tile[loop];
    if (factor == 0)
      continue;
    isDense |= factor == 1 && tile > 1;
    // Each index along a dynamic parallel loop is clamped on its own.
    if (kernel.isDynamic[loop] &&
        llvm::is_contained(kernel.parallelLoops, loop))
      return 1;
    if (tile < kernel.sizes[loop])
      width = std::gcd(width, factor * std::gcd(tile, kernel.sizes[loop]));
  }
  int64_t run = access.countIndices(access.dims.size() - 1, candidate.tile);
  return isDense
             ? std::max<int64_t>(
                   1, std::min<int64_t>(width, llvm::bit_floor<uint64_t>(run)))
             : 1;
}

/// Returns the time for the cache lines that a subgroup touches in `access`:
/// that of one run along the last dimension, times the number of runs.
double Estimator::getCacheTime(const ArrayAccess &access) const {
  size_t last = access.dims.size() - 1;
  int64_t span = 1;
  for (auto [factor, extent] : llvm::zip(access.dims[last], block))
    span += std::abs(factor) * (extent - 1);
  int64_t lines = std::min(
      access.countIndices(last, block),
      llvm::divideCeilSigned(span * access.elementBytes, kCacheLineBytes));
  double time = machine.line * double(lines);
  if (llvm::all_of(kernel.reductionLoops,
                   [&](unsigned loop) { return !access.dependsOn(loop); }))
    time += machine.stream;
  else if (access.arrayBytes > kCachedBytes &&
           llvm::all_of(kernel.reductionLoops, [&](unsigned loop) {
             return access.dims[last][loop] == 0;
           }))
    time += machine.miss;
  for (size_t dim : llvm::seq(last))
    time *= double(access.countIndices(dim, block));
  return time;
}

/// Adds the cost of `access` for one tile. `mayShare` says that it is an input
/// of the root, and so one that `shared_loop` applies to.
void Estimator::addAccess(const ArrayAccess &access, bool mayShare,
                          Cost &cost) const {
  double elements = 1;
  for (size_t dim : llvm::seq(access.dims.size()))
    elements *= double(access.countIndices(dim, candidate.tile));
  int64_t width = getWidth(access);
  bool isUniform =
      !access.isStore && llvm::none_of(laneLoops, [&](unsigned loop) {
        return access.dependsOn(loop);
      });
  cost.time += getCacheTime(access);

  if (isUniform && mayShare && candidate.sharedLoop &&
      access.dependsOn(*candidate.sharedLoop)) {
    cost.time += elements * machine.shuffle;
    cost.size += elements;
    elements /= double(machine.lanes);
    // Neighbours along the shared loop are loaded by different lanes, so their
    // loads cannot be merged.
    if (access.dims.back()[*candidate.sharedLoop] != 0)
      width = 1;
  } else if (isUniform && machine.uniformWord > 0) {
    cost.time += elements * machine.uniformWord;
    cost.size += elements * kUniformWordSize;
    return;
  }
  double accesses = elements / double(width);
  double words =
      accesses * double(llvm::divideCeilSigned(width * access.elementBytes,
                                               machine.wordBytes));
  cost.time += accesses * machine.access + words * machine.word;
  // A word narrower than the machine's takes fewer instructions. That is
  // counted only where it leaves room for a larger tile that reuses more loads.
  bool isNarrow = machine.uniformWord > 0 &&
                  width * access.elementBytes < machine.wordBytes;
  cost.size += words * double(machine.instructionsPerWord) /
               (isNarrow && mayShare && kernel.reusesInputs ? 2 : 1);
}

double Estimator::run() const {
  double rows = 1, workgroups = 1, onAxis = 1, unrolling = 1, steps = 1;
  for (unsigned loop : kernel.parallelLoops) {
    rows *= double(candidate.tile[loop]);
    (llvm::is_contained(candidate.axis, loop) ? onAxis : workgroups) *=
        double(countTiles(loop));
  }
  workgroups *= std::ceil(onAxis / double(candidate.invocations));
  double subgroups =
      workgroups *
      std::ceil(double(candidate.invocations * candidate.reducers) /
                double(machine.lanes));
  for (unsigned loop : kernel.reductionLoops) {
    int64_t reducers =
        loop == kernel.reductionLoops.back() ? candidate.reducers : 1;
    unrolling *= double(candidate.tile[loop]);
    steps *= double(llvm::divideCeilSigned(kernel.sizes[loop], reducers)) /
             double(candidate.tile[loop]);
  }

  // A dynamic size may be far above the typical one, and the kernel may pass
  // over its rows several times, so short steps could meet the limit on loops.
  // A product needs no such rule, since its costs favour unrolling anyway,
  // unless its f64 is emulated.
  if (machine.loopLimit > 0 && !kernel.reductionLoops.empty() &&
      (!kernel.reusesInputs || kernel.emulatesF64)) {
    unsigned last = kernel.reductionLoops.back();
    if (kernel.isDynamic[last] &&
        candidate.tile[last] * candidate.reducers < kMinDynamicSpan)
      return INFINITY;
  }

  // One step of the unrolled reduction loops.
  double ops = rows * unrolling * double(kernel.opsPerIteration);
  Cost step{ops * machine.op, ops};
  for (const ArrayAccess &access : kernel.inputs)
    addAccess(access, /*mayShare=*/true, step);
  if (steps > 1)
    step.time +=
        machine.loopIteration +
        std::max(0.0, rows - double(machine.registers)) * machine.spill;

  // What a subgroup does once, before and after those loops.
  ops = rows * double(kernel.opsPerRow);
  Cost once{machine.subgroupStart + ops * machine.op, ops};
  for (unsigned loop : kernel.parallelLoops)
    if (kernel.isDynamic[loop] && loop != kernel.parallelLoops.front())
      once.time += machine.division;
  for (const ArrayAccess &access : kernel.perRow)
    addAccess(access, /*mayShare=*/false, once);
  once.time += rows * std::log2(double(candidate.reducers)) *
               kShufflesPerMergeStep * machine.shuffle;

  double time = subgroups * (steps * step.time + once.time) +
                workgroups * machine.workgroupStart;
  double busy = std::min({1.0, workgroups / double(machine.wantedWorkgroups),
                          subgroups / double(machine.wantedSubgroups)});
  double excess = std::max(step.size, once.size / kOnceSizeAllowance) /
                  double(machine.maxBodySize);
  return time / busy * std::max(1.0, excess) +
         (step.size + once.size) * machine.compilation;
}

double tospirv::estimateTime(const Workload &kernel, const Candidate &candidate,
                             const Machine &machine) {
  return Estimator(kernel, candidate, machine).run();
}
