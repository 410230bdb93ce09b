//===- MemoryPlan.cpp - Packing arrays by lifetime ------------------------===//
//
// Finding the smallest packing is NP-hard, so this is greedy: arrays are taken
// from the largest to the smallest, and each goes to the first block and the
// lowest offset that are free throughout its life. Small arrays then fill the
// gaps between large ones.
//
//===----------------------------------------------------------------------===//

#include "Runtime/MemoryPlan.h"

#include <algorithm>
#include <map>

using namespace mlir::tospirv::runtime;

/// The allocations in a block, by offset.
using Occupants = std::multimap<uint64_t, const Allocation *>;

/// Returns the lowest offset at which `allocation` overlaps no occupant that is
/// live at the same time. That may be past the end of the block.
static uint64_t findLowestOffset(const Occupants &occupants,
                                 const Allocation &allocation) {
  uint64_t candidate = 0;
  for (auto [offset, other] : occupants) {
    if (offset >= candidate + allocation.size)
      break;
    if (other->first <= allocation.last && allocation.first <= other->last)
      candidate = std::max(candidate, offset + other->size);
  }
  return candidate;
}

MemoryPlan
mlir::tospirv::runtime::planMemory(std::span<const Allocation> allocations,
                                   std::vector<uint64_t> blockSizes,
                                   uint64_t maxBlockSize) {
  size_t existingCount = blockSizes.size();
  std::vector<Occupants> blocks(existingCount);
  std::vector<HeapAddress> addresses(allocations.size());
  auto place = [&](size_t i, HeapAddress where) {
    addresses[i] = where;
    blocks[where.block].emplace(where.offset, &allocations[i]);
    blockSizes[where.block] =
        std::max(blockSizes[where.block], where.offset + allocations[i].size);
  };

  std::vector<size_t> order;
  for (size_t i = 0; i < allocations.size(); ++i) {
    if (const std::optional<HeapAddress> &fixed = allocations[i].fixed)
      place(i, *fixed);
    else
      order.push_back(i);
  }
  // Largest first, and in their given order among equals.
  std::ranges::sort(order, std::greater(), [&](size_t i) {
    return std::pair(allocations[i].size, allocations.size() - i);
  });

  for (size_t i : order) {
    HeapAddress where;
    for (; where.block < blocks.size(); ++where.block) {
      where.offset = findLowestOffset(blocks[where.block], allocations[i]);
      // A block that is not yet allocated can still grow.
      uint64_t capacity =
          where.block < existingCount ? blockSizes[where.block] : maxBlockSize;
      if (where.offset + allocations[i].size <= capacity)
        break;
    }
    if (where.block == blocks.size()) {
      blocks.emplace_back();
      blockSizes.push_back(0);
      where.offset = 0;
    }
    place(i, where);
  }
  return {std::move(addresses), std::move(blockSizes)};
}

uint64_t mlir::tospirv::runtime::getLargestLiveSet(
    std::span<const Allocation> allocations) {
  std::map<size_t, int64_t> changes;
  for (const Allocation &allocation : allocations) {
    changes[allocation.first] += int64_t(allocation.size);
    changes[allocation.last + 1] -= int64_t(allocation.size);
  }
  int64_t live = 0;
  int64_t largest = 0;
  for (auto [command, change] : changes) {
    live += change;
    largest = std::max(largest, live);
  }
  return largest;
}
