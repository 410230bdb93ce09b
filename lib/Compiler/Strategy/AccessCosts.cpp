//===- AccessCosts.cpp - What loads and stores cost -----------------------===//

#include "Compiler/Strategy/AccessCosts.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tospirv;

/// An array larger than this is taken not to fit in a core's own caches.
static constexpr double kCachedBytes = 3 << 20;
/// The instructions for a word of a load whose lanes have the same address.
static constexpr double kUniformWordSize = 2;
/// A block is one instruction in the end, but takes the driver about as long to
/// compile as this many more.
static constexpr double kBlockSize = 4;

SubgroupTile::SubgroupTile(const Workload &kernel, ArrayRef<int64_t> tile,
                           const Machine &machine, int64_t lanes)
    : kernel(kernel), machine(machine), tile(tile), block(tile),
      lanesLeft(lanes) {}

void SubgroupTile::spread(unsigned loop, int64_t count) {
  invocations *= count;
  laneLoops.push_back(loop);
  block[loop] *= std::min(lanesLeft, count);
  lanesLeft = llvm::divideCeilSigned(lanesLeft, count);
}

void SubgroupTile::spread(ArrayRef<unsigned> loops, int64_t count) {
  for (unsigned loop : llvm::reverse(loops)) {
    int64_t along = std::min(count, countTiles(loop));
    spread(loop, along);
    count = llvm::divideCeilSigned(count, along);
  }
  invocations *= count;
}

double SubgroupTile::countElements(const ArrayAccess &access) const {
  double elements = 1;
  for (size_t dim : llvm::seq(access.dims.size()))
    elements *= double(access.countIndices(dim, tile));
  return elements;
}

int64_t SubgroupTile::getWidth(const ArrayAccess &access) const {
  if (!access.mayMerge)
    return 1;
  int64_t width =
      std::min(access.alignment, machine.accessBytes / access.elementBytes);
  bool isDense = false;
  for (auto [loop, factor] : llvm::enumerate(access.dims.back())) {
    if (factor == 0)
      continue;
    isDense |= factor == 1 && tile[loop] > 1;
    // Each index along a dynamic parallel loop is clamped on its own.
    if (kernel.isDynamic[loop] &&
        llvm::is_contained(kernel.parallelLoops, loop))
      return 1;
    if (tile[loop] < kernel.sizes[loop])
      width =
          std::gcd(width, factor * std::gcd(tile[loop], kernel.sizes[loop]));
  }
  int64_t run = access.countIndices(access.dims.size() - 1, tile);
  return isDense
             ? std::max<int64_t>(
                   1, std::min<int64_t>(width, llvm::bit_floor<uint64_t>(run)))
             : 1;
}

/// A distance in elements, and how many times it repeats a pattern.
using Repeat = std::pair<int64_t, int64_t>;

/// Returns the cache lines that `width` consecutive elements of `access` touch
/// if they are repeated by each of `repeats`.
static double countLines(const ArrayAccess &access, int64_t width,
                         MutableArrayRef<Repeat> repeats,
                         const Machine &machine) {
  llvm::sort(repeats);
  // Copies that leave no whole line between them form one span of addresses.
  int64_t span = width * access.elementBytes;
  double spans = 1;
  for (auto [distance, count] : repeats) {
    if (distance * access.elementBytes < span + machine.lineBytes)
      span += distance * access.elementBytes * (count - 1);
    else
      spans *= double(count);
  }
  // A span may start at any multiple of its alignment within a line.
  int64_t alignment =
      std::min(access.alignment * access.elementBytes, machine.lineBytes);
  return spans *
         double(llvm::alignTo(span, alignment) + machine.lineBytes -
                alignment) /
         double(machine.lineBytes);
}

double SubgroupTile::countRequests(const ArrayAccess &access,
                                   int64_t width) const {
  SmallVector<Repeat, 4> lanes;
  for (unsigned loop : laneLoops) {
    int64_t own = access.countSteps(loop, tile[loop]);
    int64_t all = access.countSteps(loop, block[loop]);
    if (access.strides[loop] != 0 && all > own)
      lanes.emplace_back(access.strides[loop] * own, all / own);
  }
  return std::min(countLines(access, width, lanes, machine),
                  double(machine.lanes));
}

double SubgroupTile::countFetches(const ArrayAccess &access) const {
  SmallVector<Repeat, 8> iterations;
  for (auto [loop, stride] : llvm::enumerate(access.strides))
    if (stride != 0 && block[loop] > 1)
      iterations.emplace_back(stride, access.countSteps(loop, block[loop]));
  return countLines(access, 1, iterations, machine);
}

/// Returns the time for the runs of the whole subgroup along the last
/// dimension.
double SubgroupTile::getRunTime(const ArrayAccess &access) const {
  size_t last = access.dims.size() - 1;
  int64_t span = 1;
  for (auto [factor, extent] : llvm::zip(access.dims[last], block))
    span += std::abs(factor) * (extent - 1);
  int64_t lines = std::min(
      access.countIndices(last, block),
      llvm::divideCeilSigned(span * access.elementBytes, machine.lineBytes));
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

/// Whether the lanes take consecutive, aligned words of `access`.
bool SubgroupTile::isBlock(const ArrayAccess &access) const {
  if (!mayLoadBlocks(invocations, machine) || laneLoops.empty() ||
      access.elementBytes != kBlockElementBytes ||
      access.alignment < kBlockAlignment)
    return false;
  unsigned along = laneLoops.front();
  return tile[along] == 1 && access.strides[along] == 1 &&
         kernel.divisors[along] % machine.lanes == 0 &&
         llvm::all_of(llvm::enumerate(access.strides), [&](auto stride) {
           return stride.index() == along ||
                  stride.value() % kBlockAlignment == 0;
         });
}

void SubgroupTile::addAccess(const ArrayAccess &access, Work &work,
                             bool isRootInput,
                             std::optional<int64_t> sharedLoop) const {
  double elements = countElements(access);
  int64_t width = getWidth(access);
  bool isUniform =
      !access.isStore && llvm::none_of(laneLoops, [&](unsigned loop) {
        return access.dependsOn(loop);
      });
  bool isShared =
      isUniform && isRootInput && sharedLoop && access.dependsOn(*sharedLoop);
  work.add(elements * double(access.opsPerElement), machine.op);
  // The search is quicker without the terms that a machine lacks.
  if (machine.line > 0 || machine.stream > 0 || machine.miss > 0)
    work.time += getRunTime(access);
  if (machine.fetch > 0)
    work.time += countFetches(access) * machine.fetch;

  if (isShared) {
    work.add(elements, machine.shuffle);
    elements /= double(machine.lanes);
    // Neighbours along the shared loop are loaded by different lanes, so their
    // loads cannot be merged.
    if (access.dims.back()[*sharedLoop] != 0)
      width = 1;
  }
  double instructions = elements / double(width);
  int64_t bytes = width * access.elementBytes;
  if (machine.request > 0)
    work.time += instructions * countRequests(access, width) * machine.request;
  if (!access.isStore) {
    work.waits = std::max(work.waits, 1.0);
    work.loadedRegisters += instructions * double(countRegisters(bytes));
  }

  bool isAddressed = isRootInput && machine.addressedWord > 0;
  if (isAddressed && isBlock(access)) {
    work.add(elements, machine.blockWord);
    work.size += elements * kBlockSize;
    return;
  }
  if (isUniform && !isShared && machine.uniformWord > 0) {
    work.time +=
        elements * (isAddressed ? machine.addressedWord : machine.uniformWord);
    work.size += elements * (isAddressed ? 1 : kUniformWordSize);
    return;
  }
  double words =
      instructions * double(llvm::divideCeilSigned(bytes, machine.wordBytes));
  work.time += instructions * machine.access + words * machine.word;
  // A word narrower than the machine's takes fewer instructions. That is
  // counted only where it leaves room for a larger tile that reuses more loads.
  bool isNarrow = machine.uniformWord > 0 && bytes < machine.wordBytes;
  work.size += words * double(machine.instructionsPerWord) /
               (isNarrow && isRootInput && kernel.reusesInputs ? 2 : 1);
}

void SubgroupTile::addWorkPerRow(Work &work) const {
  work.time += machine.subgroupStart;
  double rows = 1;
  for (unsigned loop : kernel.parallelLoops) {
    rows *= double(tile[loop]);
    if (kernel.isDynamic[loop] && loop != kernel.parallelLoops.front())
      work.time += machine.division;
  }
  work.add(rows * double(kernel.opsPerRow), machine.op);
  for (const ArrayAccess &access : kernel.perRow)
    addAccess(access, work);
}
