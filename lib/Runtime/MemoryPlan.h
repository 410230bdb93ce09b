//===- MemoryPlan.h - Packing arrays by lifetime ----------------*- C++ -*-===//
//
// Two arrays that are never live at the same time may share bytes. Given each
// array's size and lifetime, the planner chooses where it goes in a few large
// *blocks* of memory. It is pure arithmetic; Heap.h applies it to a device.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_MEMORYPLAN_H
#define CONVERTTOSPIRV_LIB_RUNTIME_MEMORYPLAN_H

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace mlir::tospirv::runtime {

/// Where an array starts: the index of a block, and an offset in bytes.
struct HeapAddress {
  size_t block = 0;
  uint64_t offset = 0;
};

/// Bytes that are needed from command `first` to command `last`, inclusive.
struct Allocation {
  uint64_t size;
  size_t first;
  size_t last;
  /// The address of an array that already has one, and cannot move.
  std::optional<HeapAddress> fixed = std::nullopt;
};

struct MemoryPlan {
  /// The address of each allocation.
  std::vector<HeapAddress> addresses;
  /// The sizes of the existing blocks, and then of those to add.
  std::vector<uint64_t> blockSizes;
};

/// Gives each allocation an address, so that no two that are live together
/// overlap. It uses the existing blocks, whose sizes are `blockSizes`, and adds
/// blocks for what does not fit. A new block has at most `maxBlockSize` bytes,
/// unless one array alone needs more. Each offset is a sum of sizes and fixed
/// offsets, so it has any alignment that those share.
MemoryPlan planMemory(std::span<const Allocation> allocations,
                      std::vector<uint64_t> blockSizes, uint64_t maxBlockSize);

/// Returns the most bytes that are live at once, which no plan can go below.
uint64_t getLargestLiveSet(std::span<const Allocation> allocations);

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_MEMORYPLAN_H
