//===- other-devices.cpp - Opening devices that are not at hand -----------===//
//
// Stands between the runtime and the real loader, and changes what the first
// device reports of its queue families and extensions.
//
//===----------------------------------------------------------------------===//

#include "../Runtime/Expect.h"
#include "Runtime/Vulkan/Loader.h"
#include "Runtime/Vulkan/PhysicalDevice.h"

#include <algorithm>

using namespace mlir::tospirv::vulkan;

static std::vector<VkQueueFamilyProperties> families;
static std::vector<VkExtensionProperties> offered;
/// The extensions with which the runtime has last tried to open the device.
static std::vector<std::string> enabled;

template <typename T>
static void enumerate(const std::vector<T> &all, uint32_t *count, T *items) {
  *count = all.size();
  if (items)
    std::ranges::copy(all, items);
}

static void getFamilies(VkPhysicalDevice, uint32_t *count,
                        VkQueueFamilyProperties *items) {
  enumerate(families, count, items);
}

static VkResult getExtensions(VkPhysicalDevice, const char *layer,
                              uint32_t *count, VkExtensionProperties *items) {
  enumerate(offered, count, items);
  return VK_SUCCESS;
}

static VkResult refuseDevice(VkPhysicalDevice, const VkDeviceCreateInfo *info,
                             const VkAllocationCallbacks *, VkDevice *) {
  enabled.assign(info->ppEnabledExtensionNames,
                 info->ppEnabledExtensionNames + info->enabledExtensionCount);
  return VK_ERROR_TOO_MANY_OBJECTS;
}

static PFN_vkVoidFunction getProcAddr(VkInstance instance, const char *text) {
  static PFN_vkGetInstanceProcAddr real = openLoader();
  std::string_view name = text;
  if (name == "vkGetPhysicalDeviceQueueFamilyProperties")
    return PFN_vkVoidFunction(getFamilies);
  if (name == "vkEnumerateDeviceExtensionProperties")
    return PFN_vkVoidFunction(getExtensions);
  if (name == "vkCreateDevice")
    return PFN_vkVoidFunction(refuseDevice);
  return real(instance, text);
}

static void testQueueFamilies(const PhysicalDevice &device) {
  auto make = [](VkQueueFlags flags, uint32_t timestampBits) {
    return VkQueueFamilyProperties{flags, 1, timestampBits, {}};
  };
  auto universal = make(VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT, 64);
  auto compute = make(VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT, 36);
  auto untimed = make(VK_QUEUE_COMPUTE_BIT, 0);
  auto transfer = make(VK_QUEUE_TRANSFER_BIT, 64);
  auto choose = [&](std::vector<VkQueueFamilyProperties> reported) {
    families = std::move(reported);
    return findComputeQueueFamily(device.handle);
  };
  EXPECT(choose({universal, transfer, compute, compute}) == 2U);
  EXPECT(choose({universal, untimed, compute}) == 2U);
  EXPECT(choose({transfer, universal, untimed, universal}) == 1U);
  EXPECT(choose({transfer, untimed}) == 1U);
  EXPECT(!choose({transfer, make(VK_QUEUE_GRAPHICS_BIT, 64)}));
}

static void testPortabilitySubset(const PhysicalDevice &device) {
  auto open = [&](std::vector<VkExtensionProperties> reported) {
    offered = std::move(reported);
    enabled.clear();
    try {
      createDevice(device, 0, {});
    } catch (const vk::TooManyObjectsError &) {
      return std::ranges::count(enabled, "VK_KHR_portability_subset");
    }
    return ptrdiff_t(-1);
  };
  EXPECT(open({{"VK_KHR_swapchain", 1}}) == 0);
  EXPECT(open({{"VK_KHR_swapchain", 1}, {"VK_KHR_portability_subset", 1}}) ==
         1);
}

int main() {
  PhysicalDevice real = getDevice(0);
  PhysicalDevice device(std::make_shared<Instance>(getProcAddr,
                                                   *real.instance->get(),
                                                   real.apiVersion),
                        *real.handle);
  testQueueFamilies(device);
  testPortabilitySubset(device);
}
