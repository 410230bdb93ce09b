//===- Device.h - An open device and its memory -----------------*- C++ -*-===//
//
// A `Device` is a `VkDevice` with one compute queue. Each run is waited
// for, so the device is idle whenever the runtime's own code runs, and anything
// may be destroyed without further synchronization.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_DEVICE_H
#define CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_DEVICE_H

#include "Runtime/Vulkan/Features.h"
#include "Runtime/Vulkan/PhysicalDevice.h"

#include <span>

namespace mlir::tospirv::vulkan {

class Device {
public:
  /// Opens `physical`, and enables only the `needed` features.
  Device(PhysicalDevice physical, const FeatureNames &needed);
  /// Borrows an application's device and queue.
  Device(PhysicalDevice physical, VkDevice device, uint32_t queueFamily,
         VkQueue queue);

  const vk::raii::Device &get() const { return handle.device; }
  const PhysicalDevice &getPhysical() const { return physical; }
  const TargetDescription &getTarget() const { return physical.target; }
  const vk::raii::PipelineCache &getPipelineCache() const { return cache; }

  /// Returns the alignment that an array needs within a buffer.
  uint64_t getArrayAlignment() const;
  /// Returns the size of the largest buffer that can be allocated.
  uint64_t getMaxBufferSize() const { return maxBufferSize; }
  /// Returns the most device memory that was allocated at once.
  uint64_t getPeakBytes() const { return peakBytes; }
  /// Returns a mask of the bits that are valid in a timestamp, or 0 if the
  /// queue has no timestamps.
  uint64_t getTimestampMask() const;

  /// Returns a new number to identify a buffer or a pipeline by. A Vulkan
  /// handle will not do in the key of a cache, because a driver may give a new
  /// object the handle of one that was destroyed.
  uint64_t takeId() { return ++lastId; }

  /// Returns an empty command buffer. It goes back to the device, to be used
  /// again, when the caller drops the pointer.
  std::shared_ptr<vk::raii::CommandBuffer> takeCommandBuffer();
  /// Submits each of the `parts` by itself, and then waits for all of them.
  /// Once the device is lost, every call fails.
  void run(std::span<const std::shared_ptr<vk::raii::CommandBuffer>> parts);

private:
  friend class Buffer;

  /// Destroys the `VkDevice`, unless it is the application's.
  struct Handle {
    ~Handle();

    vk::raii::Device device;
    bool isBorrowed;
  };

  void initialize();

  PhysicalDevice physical;
  uint32_t queueFamily;
  Handle handle;
  vk::raii::Queue queue;
  vk::raii::CommandPool commandPool = nullptr;
  std::vector<std::shared_ptr<vk::raii::CommandBuffer>> commandBuffers;
  vk::raii::Fence fence = nullptr;
  vk::raii::PipelineCache cache = nullptr;
  vk::PhysicalDeviceMemoryProperties memory;
  uint64_t maxBufferSize = 0;
  uint64_t lastId = 0;
  uint64_t allocatedBytes = 0;
  uint64_t peakBytes = 0;
  uint32_t allocationCount = 0;
  /// Whether buffers have device addresses.
  bool hasAddresses;
  bool isLost = false;
};

/// A `VkBuffer` with memory of its own.
class Buffer {
public:
  /// Kernels use buffers on the device. A buffer on the host is mapped, and
  /// serves to copy data to and from those.
  enum class Location : uint8_t { Device, Host };

  Buffer(std::shared_ptr<Device> device, uint64_t size, Location location);
  /// Borrows an application's buffer.
  Buffer(std::shared_ptr<Device> device, VkBuffer borrowed);
  Buffer(const Buffer &) = delete;
  Buffer &operator=(const Buffer &) = delete;
  ~Buffer();

  vk::Buffer get() const { return handle; }
  uint64_t getId() const { return id; }
  uint64_t getSize() const { return size; }
  /// Whether it is the application's.
  bool isBorrowed() const { return !*owned; }
  /// Returns the contents of a buffer on the host, whose memory is coherent.
  std::span<std::byte> getBytes() const { return {mapping, size}; }

private:
  std::shared_ptr<Device> device;
  uint64_t id;
  uint64_t size = 0;
  vk::raii::DeviceMemory memory = nullptr;
  vk::raii::Buffer owned = nullptr;
  vk::Buffer handle;
  std::byte *mapping = nullptr;
};

} // namespace mlir::tospirv::vulkan

#endif // CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_DEVICE_H
