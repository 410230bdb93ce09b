//===- SortStrategies.cpp - Strategies for sorting ------------------------===//
//
// The length of a run was settled when the sort was split into kernels, which
// leaves few choices. So there is no cost model: the candidates are listed in
// the order of their expected speed, and those that break a rule are dropped.
//
// A GPU stages its entries, since its lanes must load and store neighbours. A
// CPU does not: a word of workgroup memory costs it as much as one of a buffer.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Strategy/SortStrategies.h"

#include "Compiler/IR/Machine.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::tospirv;

/// The longest tile that is straight-line code.
static constexpr int64_t kLongestUnrolledTile = 64;
/// The tiles of a staged kernel, best first. A longer one spreads the cost of a
/// search over more entries, and a shorter one leaves more subgroups to hide
/// its latency. No GPU was measured.
static constexpr std::array<int64_t, 3> kStagedTiles = {8, 16, 4};
/// The tiles of a merge that is not staged, which are loops. The longest makes
/// the searches a small part of the time on lavapipe. It is no power of two, so
/// that the lanes' stores fall in different sets of a cache.
static constexpr std::array<int64_t, 3> kMergeTiles = {520, 128, 32};
/// The workgroup of a kernel that is not staged: a whole subgroup on any GPU.
static constexpr int64_t kPlainInvocations = 64;

/// Returns how many entries `sorting` sorts together, which may be dynamic.
static int64_t getRunLength(const Sorting &sorting) {
  if (auto runs = dyn_cast<SortRunsOp>(sorting.op))
    return runs.getRunAttr().getInt();
  return getStaticLength(sorting.inputs, sorting.dimension);
}

std::optional<std::string>
tospirv::findStrategyProblem(const Sorting &sorting, SortingAttr strategy,
                             const TargetDescription &target) {
  const TargetLimits &limits = target.limits;
  int64_t most = std::min(limits.workgroupInvocations, limits.workgroupSize[0]);
  if (strategy.getInvocations() > most)
    return llvm::formatv("the target allows {0} invocations", most);
  bool isMerge = isa<MergeRunsOp>(sorting.op);
  if (strategy.getTile() > kLongestUnrolledTile &&
      (strategy.getStaged() || !isMerge))
    return llvm::formatv("a tile may have {0} entries", kLongestUnrolledTile);

  SmallVector<Value> keys = llvm::map_to_vector(
      sorting.keys, [&](unsigned key) -> Value { return sorting.inputs[key]; });
  int64_t capacity = strategy.getCapacity();
  int64_t bytes = countStagedBytes(capacity, keys, sorting.hasPayloads());
  if (strategy.getStaged() && bytes > limits.workgroupMemory)
    return llvm::formatv(
        "it takes {0} bytes of workgroup memory, but the target has {1}", bytes,
        limits.workgroupMemory);

  // Whole rows may be shorter than the capacity. But the merges that follow
  // rely on the exact length of a run.
  int64_t length = getRunLength(sorting);
  bool suits = isa<SortRunsOp>(sorting.op)
                   ? length == capacity
                   : ShapedType::isStatic(length) && length <= capacity;
  if (!isMerge && !suits)
    return llvm::formatv("it sorts runs of {0} entries, which the op does not",
                         capacity);
  return std::nullopt;
}

namespace {
/// Collects the strategies that are valid, without repeats.
struct Candidates {
  void add(int64_t tile, int64_t invocations, bool isStaged) {
    if (tile > (isStaged ? kLongestUnrolledTile : kMergeTiles.front()))
      return;
    auto strategy = SortingAttr::get(
        sorting.op->getContext(), std::max<int64_t>(tile, 1),
        std::min(invocations, getMaxSharers(target)), isStaged);
    if (!findStrategyProblem(sorting, strategy, target))
      list.insert(strategy);
  }

  const Sorting &sorting;
  const TargetDescription &target;
  SetVector<SortingAttr> list;
};
} // namespace

static void addForSort(Candidates &candidates) {
  const auto &[sorting, target, list] = candidates;
  int64_t length = getRunLength(sorting), most = getMaxSharers(target);
  if (ShapedType::isDynamic(length))
    return;
  // Across strided rows, lanes that have a row each already load neighbours.
  bool isAcross = isStrided(sorting.inputs.front(), sorting.dimension);
  if (length <= kLongestPrivateRun &&
      (isAcross || target.deviceKind == DeviceKind::CPU))
    candidates.add(length, kPlainInvocations, /*isStaged=*/false);
  for (int64_t tile : kStagedTiles) {
    int64_t sharers = std::min<int64_t>(
        most, llvm::bit_ceil<uint64_t>(llvm::divideCeil(length, tile)));
    // A larger workgroup has more strided rows side by side.
    for (int64_t invocations : {isAcross ? most : most / 2, most / 4, sharers})
      candidates.add(llvm::divideCeilSigned(length, sharers),
                     std::max(invocations, sharers), /*isStaged=*/true);
  }
  if (length <= kLongestPrivateRun)
    candidates.add(length, kPlainInvocations, /*isStaged=*/false);
}

static void addForMerge(Candidates &candidates) {
  const auto &[sorting, target, list] = candidates;
  if (target.deviceKind == DeviceKind::GPU)
    for (int64_t tile : kStagedTiles)
      for (int64_t fraction : {1, 2, 4})
        candidates.add(tile,
                       llvm::divideCeilSigned(getMaxSharers(target), fraction),
                       /*isStaged=*/true);

  // A tile that leaves some unit without a workgroup comes after the others.
  Machine machine = Machine::get(target);
  auto type = cast<ShapedType>(sorting.inputs.front().getType());
  int64_t size = type.hasStaticShape() ? type.getNumElements() : INT32_MAX;
  for (int64_t tile : kMergeTiles)
    if (size >= tile * machine.busyInvocations * machine.units)
      candidates.add(tile, machine.lanes, /*isStaged=*/false);
  for (int64_t tile : llvm::reverse(kMergeTiles))
    candidates.add(tile, machine.lanes, /*isStaged=*/false);
}

SortingAttr tospirv::selectSortStrategy(const Sorting &sorting,
                                        const TargetDescription &target,
                                        unsigned rank) {
  Candidates candidates{sorting, target, {}};
  if (isa<MergeRunsOp>(sorting.op))
    addForMerge(candidates);
  else
    addForSort(candidates);
  if (candidates.list.empty())
    return {};
  return candidates.list[std::min<size_t>(rank, candidates.list.size() - 1)];
}
