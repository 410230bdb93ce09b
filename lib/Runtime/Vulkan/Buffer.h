//===- Buffer.h - A buffer and its memory -----------------------*- C++ -*-===//
//
// A device has a few *heaps* of memory, such as a graphics card's own and the
// host's, and each heap has *types* that differ in how the host can reach them.
// Where the device and the host share their memory, it is called *unified*.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_BUFFER_H
#define CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_BUFFER_H

#include "Runtime/Vulkan/Device.h"

#include <stdexcept>

namespace mlir::tospirv::vulkan {

/// An allocation has failed that may succeed once other memory is free, or in
/// another heap.
struct OutOfMemory : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Where a buffer may be. Kernels can be many times slower in any heap but the
/// best, so that is worth making room in.
enum class Heaps : bool { Best, Any };

/// A `VkBuffer` with memory of its own.
class Buffer : public std::enable_shared_from_this<Buffer> {
public:
  /// Kernels use buffers on the device. A buffer on the host serves to copy
  /// data to and from those.
  enum class Location : uint8_t { Device, Host };

  Buffer(std::shared_ptr<Device> device, uint64_t size, Location location,
         Heaps heaps);
  /// Borrows an application's buffer.
  Buffer(std::shared_ptr<Device> device, VkBuffer borrowed);
  Buffer(const Buffer &) = delete;
  Buffer &operator=(const Buffer &) = delete;
  ~Buffer();

  vk::Buffer get() const { return handle; }
  uint64_t getId() const { return id; }
  uint64_t getSize() const { return size; }
  /// It is 0 unless the buffer is ours, and the device has addresses.
  vk::DeviceAddress getAddress() const { return address; }
  /// Whether it is in another heap than the best.
  bool hasFallenBack() const { return fellBack; }
  /// Whether it is the application's.
  bool isBorrowed() const { return !*owned; }

  /// Returns the contents, which are coherent, or nothing if the host cannot
  /// reach them. It can on the host, and in unified memory.
  std::span<std::byte> getBytes() const { return mapping; }
  /// Whether reading those goes through the host's caches. Otherwise it is far
  /// slower than to have the device copy them.
  bool isCached() const { return cached; }

private:
  void allocate(Heaps heaps);
  bool tryAllocate(uint32_t type, uint64_t bytes);

  std::shared_ptr<Device> device;
  uint64_t id;
  uint64_t size = 0;
  Location location = Location::Device;
  uint32_t heap = 0;
  vk::raii::DeviceMemory memory = nullptr;
  vk::raii::Buffer owned = nullptr;
  vk::Buffer handle;
  vk::DeviceAddress address = 0;
  std::span<std::byte> mapping;
  bool cached = false;
  bool fellBack = false;
};

} // namespace mlir::tospirv::vulkan

#endif // CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_BUFFER_H
