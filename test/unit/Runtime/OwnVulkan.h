//===- OwnVulkan.h - Vulkan objects, as an application has them -*- C++ -*-===//

#ifndef CONVERTTOSPIRV_TEST_UNIT_RUNTIME_OWNVULKAN_H
#define CONVERTTOSPIRV_TEST_UNIT_RUNTIME_OWNVULKAN_H

#include "CApi.h"

#define EXPECT_SUCCESS(...) EXPECT((__VA_ARGS__) == VK_SUCCESS)

/// An instance, its first device, and the first queue of that.
struct OwnDevice : tospirv_vulkan_device {
  /// `features` has all but the queue. It must outlive this.
  OwnDevice(uint32_t apiVersion, const VkDeviceCreateInfo &features)
      : tospirv_vulkan_device{.get_instance_proc_addr = vkGetInstanceProcAddr,
                              .api_version = apiVersion,
                              .create_info = &features} {
    VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                  .apiVersion = apiVersion};
    VkInstanceCreateInfo instanceInfo{
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &application};
    EXPECT_SUCCESS(vkCreateInstance(&instanceInfo, nullptr, &instance));
    uint32_t count = 1;
    vkEnumeratePhysicalDevices(instance, &count, &physical_device);

    const float priority = 1;
    VkDeviceQueueCreateInfo queueInfo{
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueCount = 1,
        .pQueuePriorities = &priority};
    VkDeviceCreateInfo info = features;
    info.queueCreateInfoCount = 1;
    info.pQueueCreateInfos = &queueInfo;
    EXPECT_SUCCESS(vkCreateDevice(physical_device, &info, nullptr, &device));
    vkGetDeviceQueue(device, 0, 0, &queue);
  }

  /// Has timeline semaphores, and no other optional feature.
  OwnDevice() : OwnDevice(VK_API_VERSION_1_2, withTimelines) {}
  OwnDevice(const OwnDevice &) = delete;
  /// The layer reports any object that the runtime has left.
  ~OwnDevice() {
    vkDestroyDevice(device, nullptr);
    vkDestroyInstance(instance, nullptr);
  }

  /// Returns a memory type among the mask `allowed` that the host can reach.
  uint32_t findCoherentType(uint32_t allowed) const {
    VkPhysicalDeviceMemoryProperties properties{};
    vkGetPhysicalDeviceMemoryProperties(physical_device, &properties);
    uint32_t type = 0;
    while (!(allowed >> type & 1) ||
           !(properties.memoryTypes[type].propertyFlags &
             VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
      ++type;
    return type;
  }

private:
  static constexpr VkPhysicalDeviceVulkan12Features timelines{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
      .timelineSemaphore = VK_TRUE};
  static constexpr VkDeviceCreateInfo withTimelines{
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .pNext = &timelines};
};

inline Device wrap(const tospirv_vulkan_device &vulkan) {
  tospirv_device *device = nullptr;
  expectOk(tospirv_device_wrap(&vulkan, &device));
  return {device, tospirv_device_destroy};
}

/// A mapped buffer of 512 bytes. Its array is the one element in the middle.
struct OwnBuffer {
  static constexpr VkDeviceSize kOffset = 256;

  explicit OwnBuffer(const OwnDevice &own) : device(own.device) {
    VkBufferCreateInfo bufferInfo{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                  .size = 2 * kOffset,
                                  .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                           VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                           VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    EXPECT_SUCCESS(vkCreateBuffer(device, &bufferInfo, nullptr, &handle));
    VkMemoryRequirements needs{};
    vkGetBufferMemoryRequirements(device, handle, &needs);
    VkMemoryAllocateInfo info{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                              .allocationSize = needs.size,
                              .memoryTypeIndex =
                                  own.findCoherentType(needs.memoryTypeBits)};
    EXPECT_SUCCESS(vkAllocateMemory(device, &info, nullptr, &memory));
    EXPECT_SUCCESS(vkBindBufferMemory(device, handle, memory, 0));
    void *mapping = nullptr;
    EXPECT_SUCCESS(vkMapMemory(device, memory, kOffset, 16, 0, &mapping));
    element = static_cast<int32_t *>(mapping);
  }
  OwnBuffer(const OwnBuffer &) = delete;
  ~OwnBuffer() {
    vkDestroyBuffer(device, handle, nullptr);
    vkFreeMemory(device, memory, nullptr);
  }

  Array wrap(const Device &borrower) const {
    const int64_t size = 1;
    tospirv_array *array = nullptr;
    expectOk(tospirv_array_wrap(borrower.get(), {TOSPIRV_I32, 1, &size},
                                {handle, kOffset, 16}, &array));
    return {array, tospirv_array_destroy};
  }

  VkDevice device;
  VkBuffer handle = nullptr;
  VkDeviceMemory memory = nullptr;
  int32_t *element;
};

struct OwnSemaphore {
  OwnSemaphore(const OwnDevice &own, VkSemaphoreType type)
      : device(own.device) {
    VkSemaphoreTypeCreateInfo typeInfo{
        .sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
        .semaphoreType = type};
    VkSemaphoreCreateInfo info{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO,
                               .pNext = &typeInfo};
    EXPECT_SUCCESS(vkCreateSemaphore(device, &info, nullptr, &handle));
  }
  OwnSemaphore(const OwnSemaphore &) = delete;
  ~OwnSemaphore() {
    vkDeviceWaitIdle(device);
    vkDestroySemaphore(device, handle, nullptr);
  }

  /// These two are for a timeline semaphore.
  void signal(uint64_t value) const {
    VkSemaphoreSignalInfo info{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO,
                               .semaphore = handle,
                               .value = value};
    EXPECT_SUCCESS(vkSignalSemaphore(device, &info));
  }
  bool reaches(uint64_t value, uint64_t seconds) const {
    VkSemaphoreWaitInfo info{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                             .semaphoreCount = 1,
                             .pSemaphores = &handle,
                             .pValues = &value};
    return vkWaitSemaphores(device, &info, seconds * 1'000'000'000) ==
           VK_SUCCESS;
  }

  VkDevice device;
  VkSemaphore handle = nullptr;
};

#endif // CONVERTTOSPIRV_TEST_UNIT_RUNTIME_OWNVULKAN_H
