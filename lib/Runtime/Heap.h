//===- Heap.h - The device memory that calls share --------------*- C++ -*-===//
//
// Intermediate arrays and results live in a few large buffers, which stay
// allocated from call to call.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_HEAP_H
#define CONVERTTOSPIRV_LIB_RUNTIME_HEAP_H

#include "Runtime/Batch.h"
#include "Runtime/MemoryPlan.h"
#include "Runtime/Vulkan/Device.h"

namespace mlir::tospirv::runtime {

class Heap {
public:
  explicit Heap(std::shared_ptr<Device> device) : device(std::move(device)) {}

  /// Returns a place for each storage of `batch` that has none, in order, and
  /// grows the heap if it must.
  std::vector<Placement> plan(const Batch &batch);

  /// Gives the storages their places.
  void apply(const Batch &batch, std::span<const Placement> placements);

  /// Appends all that a plan depends on besides its batch.
  void appendState(std::vector<uint64_t> &key);

  uint64_t getLargestLiveSet() const { return largestLiveSet; }

private:
  std::vector<Allocation> getAllocations(const Batch &batch) const;
  MemoryPlan tryPlan(const Batch &batch) const;

  std::shared_ptr<Device> device;
  std::vector<std::shared_ptr<Buffer>> blocks;
  /// The storages placed by earlier batches; one that has expired is free.
  std::vector<std::weak_ptr<Storage>> residents;
  uint64_t largestLiveSet = 0;
};

/// Returns storage of each size, all live at once, in as few buffers as can be.
std::vector<std::shared_ptr<Storage>>
allocateTogether(const std::shared_ptr<Device> &device,
                 std::span<const uint64_t> sizes);

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_HEAP_H
