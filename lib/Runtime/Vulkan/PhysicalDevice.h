//===- PhysicalDevice.h - Finding and describing devices --------*- C++ -*-===//
//
// Everything that is known about a device before it is opened.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_PHYSICALDEVICE_H
#define CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_PHYSICALDEVICE_H

#include "Bundle/TargetDescription.h"
#include "Runtime/Vulkan/Vulkan.h"

#include <memory>
#include <optional>

namespace mlir::tospirv::runtime {

class Instance {
public:
  /// Opens the system's Vulkan loader and creates an instance.
  Instance();
  /// Borrows an application's instance.
  Instance(PFN_vkGetInstanceProcAddr getProcAddr, VkInstance instance,
           uint32_t apiVersion);
  Instance(const Instance &) = delete;
  Instance &operator=(const Instance &) = delete;
  ~Instance();

  const vk::raii::Instance &get() const { return handle; }
  uint32_t getApiVersion() const { return apiVersion; }

private:
  vk::raii::Context context;
  vk::raii::Instance handle = nullptr;
  uint32_t apiVersion = 0;
  bool isBorrowed = false;
};

struct PhysicalDevice {
  /// With `enabled`, the target has only the features that it turns on.
  PhysicalDevice(std::shared_ptr<Instance> instance, VkPhysicalDevice device,
                 const VkDeviceCreateInfo *enabled = nullptr);

  std::shared_ptr<Instance> instance;
  vk::raii::PhysicalDevice handle;
  vk::PhysicalDeviceProperties properties;
  /// The version that both the instance and the device have.
  uint32_t apiVersion;
  uint64_t maxAllocationSize = 0;
  TargetDescription target;
};

/// Returns the devices that can run kernels, fastest kind first. Fails, saying
/// what to install, if there is none.
std::vector<PhysicalDevice> listDevices();

/// Returns that element of `listDevices()`.
PhysicalDevice getDevice(size_t index);

/// Returns the first queue family that can run kernels.
std::optional<uint32_t>
findComputeQueueFamily(const vk::raii::PhysicalDevice &device);

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_PHYSICALDEVICE_H
