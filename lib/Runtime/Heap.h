//===- Heap.h - The device memory that calls share --------------*- C++ -*-===//
//
// Allocating device memory is slow, and Vulkan guarantees only 4096 allocations
// at a time. So intermediate arrays and results live in a few large buffers,
// the *blocks*, which stay allocated from call to call.
//
// When a batch is complete, the heap finds each storage's lifetime within it,
// and has MemoryPlan.h pack them. A storage that outlives its batch, such as a
// result, becomes a *resident*: it keeps its address, and later plans go around
// it, until the last reference to it is dropped.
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
  explicit Heap(std::shared_ptr<vulkan::Device> device)
      : device(std::move(device)) {}

  /// Returns an address for each storage of `batch` that has no memory yet, in
  /// their order. Adds blocks if they do not fit.
  std::vector<HeapAddress> plan(const Batch &batch);

  /// Gives those storages the `addresses`. It is apart from `plan` so that a
  /// plan can be kept, and applied to a later batch that is the same.
  void apply(const Batch &batch, std::span<const HeapAddress> addresses);

  /// Appends to the key of such a kept plan all that it depends on besides its
  /// batch: the blocks, and where the residents are.
  void appendState(std::vector<uint64_t> &key);

  /// Returns the most bytes that have been live at once, in any batch.
  uint64_t getLargestLiveSet() const { return largestLiveSet; }

private:
  std::vector<Allocation> getAllocations(const Batch &batch) const;
  MemoryPlan tryPlan(const Batch &batch) const;

  std::shared_ptr<vulkan::Device> device;
  std::vector<std::shared_ptr<vulkan::Buffer>> blocks;
  /// Once a pointer has expired, that resident's bytes are free.
  std::vector<std::weak_ptr<Storage>> residents;
  uint64_t largestLiveSet = 0;
};

/// Returns a storage of each size, outside any heap, for arrays that all live
/// equally long, such as a program's constants. They share a few new buffers.
std::vector<std::shared_ptr<Storage>>
allocateTogether(const std::shared_ptr<vulkan::Device> &device,
                 std::span<const uint64_t> sizes);

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_HEAP_H
