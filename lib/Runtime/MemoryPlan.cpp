//===- MemoryPlan.cpp - Packing arrays by lifetime ------------------------===//
//
// Greedy by size: the largest array goes first, to the lowest offset that is
// free throughout its life.
//
//===----------------------------------------------------------------------===//

#include "Runtime/MemoryPlan.h"

#include <algorithm>
#include <map>

using namespace mlir::tospirv::runtime;

/// The allocations in a block, by offset.
using Occupants = std::multimap<uint64_t, const Allocation *>;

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
  std::vector<Placement> placements(allocations.size());
  auto place = [&](size_t i, Placement where) {
    placements[i] = where;
    blocks[where.block].emplace(where.offset, &allocations[i]);
    blockSizes[where.block] =
        std::max(blockSizes[where.block], where.offset + allocations[i].size);
  };

  std::vector<size_t> order;
  for (size_t i = 0; i < allocations.size(); ++i) {
    if (const std::optional<Placement> &fixed = allocations[i].fixed)
      place(i, *fixed);
    else
      order.push_back(i);
  }
  std::ranges::sort(order, std::greater(), [&](size_t i) {
    return std::pair(allocations[i].size, allocations.size() - i);
  });

  for (size_t i : order) {
    Placement where;
    for (; where.block < blocks.size(); ++where.block) {
      where.offset = findLowestOffset(blocks[where.block], allocations[i]);
      if (where.offset + allocations[i].size <= (where.block < existingCount
                                                     ? blockSizes[where.block]
                                                     : maxBlockSize))
        break;
    }
    if (where.block == blocks.size()) {
      blocks.emplace_back();
      blockSizes.push_back(0);
      where.offset = 0;
    }
    place(i, where);
  }
  return {std::move(placements), std::move(blockSizes)};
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
