//===- PhysicalDevice.h - Finding and describing devices --------*- C++ -*-===//
//
// Everything that is known about a device before it is opened. Above all that
// is its description as a target, which the compiler compiles for and by which
// the runtime chooses a variant of a bundle.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_PHYSICALDEVICE_H
#define CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_PHYSICALDEVICE_H

#include "Bundle/TargetDescription.h"
#include "Runtime/Vulkan/Features.h"

#include <memory>
#include <optional>

namespace mlir::tospirv::vulkan {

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
  /// For a device that the application has opened, `enabled` is what it was
  /// created with, and `target` gets only the features that this turns on.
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

/// Returns that element of `listDevices()`, or fails with the list.
PhysicalDevice getDevice(size_t index);

/// Returns the queue family to run kernels on. A family without graphics is
/// preferred, since the desktop need not wait behind its work, but only if it
/// has the timestamps that profiles need. Otherwise it is the first that can.
std::optional<uint32_t>
findComputeQueueFamily(const vk::raii::PhysicalDevice &device);

/// Opens `physical` with one queue, and enables only the `needed` features.
vk::raii::Device createDevice(const PhysicalDevice &physical,
                              uint32_t queueFamily, FeatureNames needed);

} // namespace mlir::tospirv::vulkan

#endif // CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_PHYSICALDEVICE_H
