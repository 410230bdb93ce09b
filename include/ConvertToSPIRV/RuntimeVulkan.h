//===- RuntimeVulkan.h - An application's own Vulkan objects ------*- C -*-===//
//
// For an application that already uses Vulkan. It can run programs on its own
// device and queue, and pass its own buffers, so that no data goes through the
// host. docs/c-api.md has the rules in full.
//
//===----------------------------------------------------------------------===//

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
  /// What the device was created with. Vulkan cannot be asked which features
  /// are enabled, so the runtime reads them here. Null means no optional
  /// feature. It is read only during `tospirv_device_wrap`.
  const VkDeviceCreateInfo *create_info;
  uint32_t queue_family;
  /// No other thread may use it during a call of this API.
  VkQueue queue;
} tospirv_vulkan_device;

/// Makes a device that borrows the application's Vulkan objects. They must
/// outlive it and all that is made from it.
tospirv_error *tospirv_device_wrap(const tospirv_vulkan_device *vulkan,
                                   tospirv_device **device);

/// Has all later work on the device's queue wait for `semaphore`, and returns
/// at once. `value` is null for a binary semaphore, and otherwise points to the
/// value of a timeline semaphore.
tospirv_error *tospirv_device_queue_wait(tospirv_device *device,
                                         VkSemaphore semaphore,
                                         const uint64_t *value);
/// Likewise, has `semaphore` signalled when all work so far has finished.
tospirv_error *tospirv_device_queue_signal(tospirv_device *device,
                                           VkSemaphore semaphore,
                                           const uint64_t *value);

/// Makes an array that borrows `range`. Its buffer must outlive the array, and
/// have storage, transfer-source and transfer-destination usage. The range must
/// cover the array's size rounded up to a multiple of 16 bytes, since kernels
/// may access that much. Destroying the array waits for the calls that use it.
tospirv_error *tospirv_array_wrap(tospirv_device *device, tospirv_type type,
                                  VkDescriptorBufferInfo range,
                                  tospirv_array **array);

/// Returns the buffer range that holds any array, such as a result, for use in
/// the application's own commands. It is valid for as long as the array lives.
/// Its buffer is null if the array is consumed, or if asynchronous calls are
/// still to be submitted and that fails.
VkDescriptorBufferInfo tospirv_array_range(tospirv_array *array);

#ifdef __cplusplus
} // extern "C"
#endif

// NOLINTEND(readability-identifier-naming)

#endif // CONVERTTOSPIRV_RUNTIMEVULKAN_H
