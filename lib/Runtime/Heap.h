//===- Heap.h - The device memory that calls share --------------*- C++ -*-===//
//
// When a batch is complete, the heap gives its new storages their places.
//
// - One that outlives the batch, such as a result, gets a slot of a pool. It
//   has nothing in common with later batches, however long it is kept.
// - The others are *temporaries*. MemoryPlan.h packs them by their lifetimes in
//   a few large buffers, the *blocks*, which every batch has to itself. They
//   also borrow the slots of the batch's arrays, before the first use of a new
//   array or after the last use of a dying one.
//
// A plan depends on the lifetimes, which rarely change from call to call, and
// on the sizes, which may change with every call. So plans are kept, and one
// serves any batch with its lifetimes whose temporaries fit in the room that it
// has for them.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_HEAP_H
#define CONVERTTOSPIRV_LIB_RUNTIME_HEAP_H

#include "Runtime/Batch.h"
#include "Runtime/MemoryPlan.h"

#include <functional>
#include <list>

namespace mlir::tospirv::runtime {

class Heap {
public:
  explicit Heap(const std::shared_ptr<vulkan::Device> &device)
      : device(device), pool(device, vulkan::Buffer::Location::Device) {}

  /// Returns where each entry of `batch` is, after giving memory to those that
  /// outlive it. The places are valid until the heap's next change.
  ///
  /// It calls `onReplace` before a larger block takes the place of one. Both
  /// exist at once, unless the work that uses the old one has finished by then.
  std::vector<vulkan::BufferOffset>
  place(Batch &batch, vulkan::Heaps heaps,
        const std::function<void()> &onReplace);

  /// As `Pool::sweep`, and also frees the blocks in a slow heap.
  void sweep();
  /// Frees all memory that no storage has, and forgets the plans, so that the
  /// next has no room to spare.
  void trim();

  /// Returns the most bytes that were live at once, in any batch that needed a
  /// new plan.
  uint64_t getLargestLiveSet() const { return largestLiveSet; }
  uint64_t getPlanCount() const { return planCount; }

private:
  struct Problem;

  struct Plan {
    /// The lifetimes that it is for.
    std::vector<size_t> outline;
    /// The bytes that each temporary had then, those that it may have, and its
    /// address. The slots that it may borrow count as the first blocks.
    std::vector<uint64_t> sizes, room;
    std::vector<HeapAddress> addresses;
    /// The size that each block of the heap must have.
    std::vector<uint64_t> blockSizes;
  };

  void giveSlots(Batch &batch, std::span<const Allocation> lives,
                 vulkan::Heaps heaps);
  const Plan &findPlan(const Problem &problem);
  Plan makePlan(const Problem &problem, const Plan *outgrown);

  std::shared_ptr<vulkan::Device> device;
  Pool pool;
  std::vector<std::shared_ptr<vulkan::Buffer>> blocks;
  /// Most recently used first.
  std::list<Plan> plans;
  uint64_t largestLiveSet = 0;
  uint64_t planCount = 0;
};

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_HEAP_H
