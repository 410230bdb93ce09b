//===- Memory.h - Ranges of buffers that arrays keep ------------*- C++ -*-===//
//
// Allocating device memory is slow, and Vulkan guarantees only 4096 allocations
// at a time. So arrays share buffers: those that live equally long are
// allocated together, and those that come and go take their memory from a
// *pool*.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_MEMORY_H
#define CONVERTTOSPIRV_LIB_RUNTIME_MEMORY_H

#include "Runtime/Vulkan/Buffer.h"
#include "Runtime/Vulkan/Queue.h"

#include <map>

namespace mlir::tospirv::runtime {

/// A range of a buffer, which belongs to whoever has the pointer.
///
/// Submissions run in order, so memory can pass to another array while work
/// that uses it is in flight. Only the host has to wait before it touches it.
struct Memory {
  /// Returns the range, or nothing if the host cannot reach it.
  std::span<std::byte> getBytes() const {
    std::span<std::byte> bytes = buffer->getBytes();
    return bytes.empty() ? bytes : bytes.subspan(offset, size);
  }

  std::shared_ptr<vulkan::Buffer> buffer;
  uint64_t offset = 0;
  uint64_t size = 0;
  /// The last submissions that access it, and that write to it.
  vulkan::Ticket lastUse = 0, lastWrite = 0;
};

/// Returns the bytes to reserve for a storage, so that the next is aligned too.
uint64_t getFootprint(const vulkan::Device &device, uint64_t size);

/// Returns the most bytes to put in one buffer, unless one array has more.
uint64_t getMaxSharedBufferSize(const vulkan::Device &device);

/// Returns memory for a storage of each size, in a few new buffers.
std::vector<std::shared_ptr<Memory>>
allocateTogether(const std::shared_ptr<vulkan::Device> &device,
                 std::span<const uint64_t> sizes,
                 vulkan::Buffer::Location location, vulkan::Heaps heaps);

/// A pool has buffers, its *slabs*, that are divided into slots of one size
/// each. An array takes a slot that is little larger than itself, so keeping it
/// holds on to no more than its slab.
class Pool {
public:
  /// A storage takes a free slot of up to this many times its size before the
  /// pool grows. Arrays of changing sizes then need slots of only a few.
  static constexpr uint64_t kMaxSlack = 2;

  Pool(std::shared_ptr<vulkan::Device> device,
       vulkan::Buffer::Location location)
      : device(std::move(device)), location(location) {}

  /// Returns a slot for a storage of `size` bytes. It goes back to the pool
  /// with the last reference to it.
  std::shared_ptr<Memory> take(uint64_t size, vulkan::Heaps heaps);

  /// Frees the empty slabs from which nothing was taken since the last sweep,
  /// and those in a slow heap, since the best may have room again.
  void sweep();
  /// Frees all empty slabs.
  void trim();

  /// Returns the footprints of the storages that have a slot.
  uint64_t getUsedBytes() const;

private:
  struct Slab;
  struct Lease;

  std::shared_ptr<Slab> addSlab(uint64_t slotSize, vulkan::Heaps heaps);

  std::shared_ptr<vulkan::Device> device;
  vulkan::Buffer::Location location;
  /// By the size of their slots.
  std::multimap<uint64_t, std::shared_ptr<Slab>> slabs;
};

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_MEMORY_H
