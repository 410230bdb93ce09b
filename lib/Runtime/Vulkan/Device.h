//===- Device.h - An open device --------------------------------*- C++ -*-===//
//
// A `Device` is a `VkDevice` with one queue that can run kernels. It keeps the
// accounts of its memory. Buffer.h allocates that, and Queue.h submits work.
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
  const vk::raii::Queue &getQueue() const { return queue; }
  uint32_t getQueueFamily() const { return queueFamily; }

  /// Whether it has memory of its own, apart from the host's.
  bool isDiscrete() const {
    return physical.properties.deviceType ==
           vk::PhysicalDeviceType::eDiscreteGpu;
  }
  /// Returns the alignment that an array needs within a buffer.
  uint64_t getArrayAlignment() const;
  /// Returns the size of the largest buffer that can be allocated. Fails if the
  /// driver has no hardware behind it, and so no memory.
  uint64_t getMaxBufferSize() const;
  /// Returns the most memory that kernels' buffers have had at once.
  uint64_t getPeakBytes() const { return peakBytes; }
  /// Returns a mask of the bits that are valid in a timestamp, or 0 if the
  /// queue has no timestamps.
  uint64_t getTimestampMask() const;

  /// Returns a new number to identify a buffer or a pipeline by. A Vulkan
  /// handle will not do in the key of a cache, because a driver may give a new
  /// object the handle of one that was destroyed.
  uint64_t takeId() { return ++lastId; }

private:
  friend class Buffer;

  /// Destroys the `VkDevice`, unless it is the application's.
  struct Handle {
    ~Handle();

    vk::raii::Device device;
    bool isBorrowed;
  };

  PhysicalDevice physical;
  uint32_t queueFamily;
  Handle handle;
  vk::raii::Queue queue;
  vk::PhysicalDeviceMemoryProperties memory =
      physical.handle.getMemoryProperties();
  /// Whether buffers have device addresses.
  bool hasAddresses;
  uint64_t lastId = 0;

  /// The bytes that we have allocated in each of the device's memory heaps.
  std::array<uint64_t, VK_MAX_MEMORY_HEAPS> heapBytes = {};
  uint32_t allocationCount = 0;
  uint64_t deviceBytes = 0;
  uint64_t peakBytes = 0;
};

} // namespace mlir::tospirv::vulkan

#endif // CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_DEVICE_H
