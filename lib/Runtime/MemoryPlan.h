//===- MemoryPlan.h - Packing arrays by lifetime ----------------*- C++ -*-===//
//
// Arrays that are never live at the same time may share bytes.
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

struct Placement {
  size_t block = 0;
  uint64_t offset = 0;
};

/// Bytes that are needed from command `first` to command `last`, inclusive.
struct Allocation {
  uint64_t size;
  size_t first;
  size_t last;
  /// Set if earlier commands have put the array there.
  std::optional<Placement> fixed = std::nullopt;
};

struct MemoryPlan {
  /// One for each allocation.
  std::vector<Placement> placements;
  /// The existing blocks, and then those to add.
  std::vector<uint64_t> blockSizes;
};

/// Places `allocations` in the blocks of `blockSizes`, and what does not fit in
/// new ones. A new block has at most `maxBlockSize` bytes, unless one array
/// needs more. Offsets are sums of sizes, so aligned sizes give aligned
/// offsets.
MemoryPlan planMemory(std::span<const Allocation> allocations,
                      std::vector<uint64_t> blockSizes, uint64_t maxBlockSize);

/// Returns the most bytes that are live at once, which no plan can go below.
uint64_t getLargestLiveSet(std::span<const Allocation> allocations);

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_MEMORYPLAN_H
