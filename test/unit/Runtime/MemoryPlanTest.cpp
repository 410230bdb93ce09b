//===- MemoryPlanTest.cpp - Memory plans against a map of bytes -----------===//
//
// The oracle plays a plan through, command by command, and marks each byte with
// the allocation that owns it.
//
//===----------------------------------------------------------------------===//

#include "Runtime/MemoryPlan.h"
#include "../Random.h"

#include <gtest/gtest.h>
#include <numeric>
#include <set>

using namespace mlir::tospirv::runtime;
using namespace mlir::tospirv::test;

static constexpr size_t kCommands = 10;
static constexpr uint64_t kAlignment = 4;

namespace {
struct Problem {
  std::vector<Allocation> allocations;
  std::vector<uint64_t> blockSizes;
  uint64_t maxBlockSize;
};
} // namespace

static bool isLive(const Allocation &allocation, size_t command) {
  return allocation.first <= command && command <= allocation.last;
}

/// Whether some byte has two owners at once. Skips those with no placement.
static bool hasCollision(std::span<const Allocation> allocations) {
  for (size_t command = 0; command < kCommands; ++command) {
    std::set<std::pair<size_t, uint64_t>> owned;
    for (const Allocation &each : allocations) {
      if (!each.fixed || !isLive(each, command))
        continue;
      for (uint64_t byte = 0; byte < each.size; ++byte)
        if (!owned.emplace(each.fixed->block, each.fixed->offset + byte).second)
          return true;
    }
  }
  return false;
}

static uint64_t countLargestLiveSet(std::span<const Allocation> allocations) {
  uint64_t largest = 0;
  for (size_t command = 0; command < kCommands; ++command) {
    uint64_t live = 0;
    for (const Allocation &allocation : allocations)
      live += isLive(allocation, command) ? allocation.size : 0;
    largest = std::max(largest, live);
  }
  return largest;
}

static Problem makeProblem(unsigned seed) {
  Random random(seed);
  auto pickSize = [&](int64_t min, int64_t max) {
    return kAlignment * random.between(min, max);
  };
  Problem problem{{}, {}, pickSize(4, 24)};
  for (int64_t left = random.between(0, 3); left > 0; --left)
    problem.blockSizes.push_back(pickSize(1, 16));

  for (int64_t left = random.between(0, 16); left > 0; --left) {
    size_t first = random.between(0, kCommands - 1);
    size_t last = std::min<size_t>(first + random.between(0, 4), kCommands - 1);
    problem.allocations.push_back({pickSize(0, 8), first, last});
    if (problem.blockSizes.empty() || !random.chance(25))
      continue;
    // Fix it at a random place, if that place is free.
    Allocation &added = problem.allocations.back();
    size_t block = random.between(0, int64_t(problem.blockSizes.size()) - 1);
    uint64_t offset = pickSize(0, 8);
    added.fixed = HeapAddress{block, offset};
    if (offset + added.size > problem.blockSizes[block] ||
        hasCollision(problem.allocations))
      added.fixed.reset();
  }
  return problem;
}

TEST(MemoryPlan, LiveArraysShareNoByte) {
  for (unsigned seed = 0; seed < getSeedCount(1000); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    auto [allocations, blockSizes, maxBlockSize] = makeProblem(seed);
    MemoryPlan plan = planMemory(allocations, blockSizes, maxBlockSize);
    ASSERT_EQ(plan.addresses.size(), allocations.size());
    ASSERT_GE(plan.blockSizes.size(), blockSizes.size());

    std::vector<uint64_t> limits(plan.blockSizes.size(), maxBlockSize);
    for (size_t i = 0; i < allocations.size(); ++i) {
      Allocation &allocation = allocations[i];
      auto [block, offset] = plan.addresses[i];
      ASSERT_LT(block, plan.blockSizes.size());
      ASSERT_LE(offset + allocation.size, plan.blockSizes[block]);
      ASSERT_EQ(offset % kAlignment, 0U);
      if (allocation.fixed) {
        ASSERT_EQ(block, allocation.fixed->block);
        ASSERT_EQ(offset, allocation.fixed->offset);
      }
      allocation.fixed = plan.addresses[i];
      limits[block] = std::max(limits[block], allocation.size);
    }
    ASSERT_FALSE(hasCollision(allocations));

    for (size_t block = 0; block < blockSizes.size(); ++block)
      ASSERT_EQ(plan.blockSizes[block], blockSizes[block]);
    for (size_t block = blockSizes.size(); block < limits.size(); ++block)
      ASSERT_LE(plan.blockSizes[block], limits[block]);
  }
}

TEST(MemoryPlan, KnowsTheLargestLiveSet) {
  for (unsigned seed = 0; seed < getSeedCount(1000); ++seed) {
    std::vector<Allocation> allocations = makeProblem(seed).allocations;
    ASSERT_EQ(getLargestLiveSet(allocations), countLargestLiveSet(allocations))
        << "seed " << seed;
  }
}

/// A plan that gave each array bytes of its own would be safe too.
TEST(MemoryPlan, IsMostlyAsSmallAsPossible) {
  Share optimal;
  for (unsigned seed = 0; seed < getSeedCount(1000); ++seed) {
    std::vector<Allocation> allocations = makeProblem(seed).allocations;
    for (Allocation &allocation : allocations)
      allocation.fixed.reset();
    std::vector<uint64_t> sizes =
        planMemory(allocations, {}, UINT32_MAX).blockSizes;
    optimal.count(std::reduce(sizes.begin(), sizes.end()) ==
                  countLargestLiveSet(allocations));
  }
  EXPECT_GE(optimal.get(), 0.85);
}
