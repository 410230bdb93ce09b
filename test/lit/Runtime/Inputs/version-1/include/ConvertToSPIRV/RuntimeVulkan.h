//===- RuntimeVulkan.h - An application's own Vulkan objects ------*- C -*-===//

#ifndef CONVERTTOSPIRV_RUNTIMEVULKAN_H
#define CONVERTTOSPIRV_RUNTIMEVULKAN_H

// NOLINTBEGIN(readability-identifier-naming)

#include "ConvertToSPIRV/Runtime.h"

#include <vulkan/vulkan_core.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tospirv_vulkan_device {
  PFN_vkGetInstanceProcAddr get_instance_proc_addr;
  VkInstance instance;
  /// The `apiVersion` that the instance was created with: 1.1 or later.
  uint32_t api_version;
  VkPhysicalDevice physical_device;
  VkDevice device;
  /// What the device was created with, which tells the features that kernels
  /// may use; null for no optional feature. It is not kept.
  const VkDeviceCreateInfo *create_info;
  uint32_t queue_family;
  /// No other thread may use it during a call of this API.
  VkQueue queue;
} tospirv_vulkan_device;

/// The Vulkan objects must outlive the device and all that is made from it.
tospirv_error *tospirv_device_wrap(const tospirv_vulkan_device *vulkan,
                                   tospirv_device **device);

/// Makes an array of `range`, whose buffer must outlive it and have storage and
/// transfer usage. The range must cover the array's size rounded up to 16
/// bytes.
tospirv_error *tospirv_array_wrap(tospirv_device *device, tospirv_type type,
                                  VkDescriptorBufferInfo range,
                                  tospirv_array **array);

/// Returns where the array is, for as long as it lives.
VkDescriptorBufferInfo tospirv_array_range(tospirv_array *array);

#ifdef __cplusplus
} // extern "C"
#endif

// NOLINTEND(readability-identifier-naming)

#endif // CONVERTTOSPIRV_RUNTIMEVULKAN_H
