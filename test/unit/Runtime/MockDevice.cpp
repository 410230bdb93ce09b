//===- MockDevice.cpp - A device that poses as another --------------------===//

#include "MockDevice.h"

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>

//===----------------------------------------------------------------------===//
// The poses
//===----------------------------------------------------------------------===//

constexpr VkMemoryPropertyFlags kLocal = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
constexpr VkMemoryPropertyFlags kMappable =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
constexpr VkMemoryPropertyFlags kCached =
    kMappable | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;

static VkPhysicalDeviceMemoryProperties getMemory(Pose pose) {
  constexpr VkMemoryHeapFlags kLocalHeap = VK_MEMORY_HEAP_DEVICE_LOCAL_BIT;
  if (pose != Pose::Discrete)
    return {
        2,
        {{kLocal, kDeviceHeap},
         {kLocal | (pose == Pose::Unified ? kCached : kMappable), kDeviceHeap}},
        1,
        {{128 * kMiB, kLocalHeap}}};
  return {5,
          {{0, kHostHeap},
           {kLocal, kDeviceHeap},
           {kMappable, kHostHeap},
           {kCached, kHostHeap},
           {kLocal | kMappable, kBarHeap}},
          3,
          {{64 * kMiB, kLocalHeap}, {128 * kMiB, 0}, {16 * kMiB, kLocalHeap}}};
}

void runInEachPose(const OwnDevice &real, Pace pace,
                   std::initializer_list<void (*)(MockDevice &)> tests) {
  constexpr std::array kNames = {"unified", "uncached", "discrete"};
  for (Pose pose : kPoses) {
    std::clog << kNames[size_t(pose)] << "\n";
    for (auto test : tests) {
      MockDevice mock(real, pose, pace);
      test(mock);
    }
  }
}

//===----------------------------------------------------------------------===//
// The functions that the runtime sees
//===----------------------------------------------------------------------===//

struct MockDevice::Driver {
  struct Allocation {
    VkMemoryType type;
    uint64_t size;
  };
  struct Submission {
    VkCommandBuffer commands;
    VkFence fence;
  };
  struct Fault {
    std::string_view function;
    VkResult result;
    uint64_t first, times;
    bool hasHappened;
  };
  using Functions = std::map<std::string_view, PFN_vkVoidFunction>;

  /// Vulkan's functions have no argument for a context.
  static inline Driver *current = nullptr;

  static const Functions &getFunctions();
  static PFN_vkVoidFunction find(const char *name, PFN_vkVoidFunction real) {
    auto found = getFunctions().find(name);
    return found == getFunctions().end() ? real : found->second;
  }

  /// Counts a call, and returns `body()` unless it is to fail. If it succeeds,
  /// the runtime has `gain` more objects.
  template <typename Body>
  auto intercept(std::string_view function, int gain, Body body) {
    std::lock_guard lock(mutex);
    uint64_t number = counts[function]++;
    if constexpr (std::is_same_v<decltype(body()), VkResult>) {
      if (function == fault.function && number >= fault.first &&
          number - fault.first < fault.times) {
        fault.hasHappened = true;
        if (fault.result != VK_ERROR_DEVICE_LOST)
          return fault.result;
        isLost = true;
      }
      VkResult result = body();
      mock.objects += result == VK_SUCCESS ? gain : 0;
      return result;
    } else {
      mock.objects += gain;
      return body();
    }
  }

  void getProperties(VkPhysicalDevice device,
                     VkPhysicalDeviceProperties *properties) const {
    vkGetPhysicalDeviceProperties(device, properties);
    properties->deviceType = mock.pose == Pose::Discrete
                                 ? VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU
                                 : VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
  }

  void getMemoryProperties(VkPhysicalDevice,
                           VkPhysicalDeviceMemoryProperties *result) const {
    *result = memory;
  }

  void getRequirements(VkDevice device, VkBuffer buffer,
                       VkMemoryRequirements *needs) {
    vkGetBufferMemoryRequirements(device, buffer, needs);
    realType = mock.real.findCoherentType(needs->memoryTypeBits);
    needs->memoryTypeBits = (1U << memory.memoryTypeCount) - 1;
  }

  VkResult allocate(VkDevice device, const VkMemoryAllocateInfo *wanted,
                    const VkAllocationCallbacks *callbacks,
                    VkDeviceMemory *handle) {
    EXPECT(wanted->memoryTypeIndex < memory.memoryTypeCount);
    VkMemoryType type = memory.memoryTypes[wanted->memoryTypeIndex];
    uint64_t &used = mock.allocatedBytes[type.heapIndex];
    uint64_t total = used + wanted->allocationSize;
    // A real driver might not refuse this, but page.
    EXPECT(total <= memory.memoryHeaps[type.heapIndex].size);
    if (total > mock.allowedBytes[type.heapIndex])
      return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    VkMemoryAllocateInfo info = *wanted;
    info.memoryTypeIndex = realType;
    EXPECT_SUCCESS(vkAllocateMemory(device, &info, callbacks, handle));
    allocations[*handle] = {type, info.allocationSize};
    used = total;
    return VK_SUCCESS;
  }

  void free(VkDevice device, VkDeviceMemory handle,
            const VkAllocationCallbacks *callbacks) {
    auto [type, size] = allocations.at(handle);
    allocations.erase(handle);
    mock.allocatedBytes[type.heapIndex] -= size;
    vkFreeMemory(device, handle, callbacks);
  }

  VkResult map(VkDevice device, VkDeviceMemory handle, VkDeviceSize offset,
               VkDeviceSize size, VkMemoryMapFlags flags, void **bytes) const {
    EXPECT(allocations.at(handle).type.propertyFlags & kMappable);
    return vkMapMemory(device, handle, offset, size, flags, bytes);
  }

  VkResult begin(VkCommandBuffer commands,
                 const VkCommandBufferBeginInfo *info) {
    EXPECT(std::ranges::count(backlog, commands, &Submission::commands) == 0);
    workgroups = 0;
    return vkBeginCommandBuffer(commands, info);
  }

  void dispatchBase(VkCommandBuffer commands, uint32_t firstX, uint32_t firstY,
                    uint32_t firstZ, uint32_t x, uint32_t y, uint32_t z) {
    addWorkgroups(x, y, z);
    vkCmdDispatchBase(commands, firstX, firstY, firstZ, x, y, z);
  }

  void dispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
    addWorkgroups(x, y, z);
    vkCmdDispatch(commands, x, y, z);
  }

  void addWorkgroups(uint64_t x, uint64_t y, uint64_t z) {
    workgroups += x * y * z;
    mock.mostWorkgroups = std::max(mock.mostWorkgroups, workgroups);
  }

  /// A submission that finds the device lost is in flight like any other.
  VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *info,
                  VkFence fence) {
    if (mock.pace == Pace::Real && !isLost)
      return vkQueueSubmit(queue, count, info, fence);
    EXPECT(count == 1 && info->commandBufferCount == 1);
    backlog.push_back({*info->pCommandBuffers, fence});
    mock.largestBacklog = std::max(mock.largestBacklog, backlog.size());
    return isLost ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;
  }

  void runOldest() {
    auto [commands, fence] = backlog.front();
    backlog.pop_front();
    if (isLost)
      return;
    VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                      .commandBufferCount = 1,
                      .pCommandBuffers = &commands};
    EXPECT_SUCCESS(vkQueueSubmit(mock.real.queue, 1, &info, fence));
    EXPECT_SUCCESS(
        vkWaitForFences(mock.real.device, 1, &fence, VK_TRUE, UINT64_MAX));
  }

  bool isInBacklog(VkFence fence) const {
    return std::ranges::count(backlog, fence, &Submission::fence) != 0;
  }

  VkResult wait(VkDevice device, uint32_t count, const VkFence *fence,
                VkBool32 all, uint64_t timeout) {
    EXPECT(count == 1 && (timeout == 0 || mock.mayWait));
    mock.waits += timeout != 0;
    while ((timeout != 0 || isLost) && isInBacklog(*fence))
      runOldest();
    if (isLost)
      return VK_ERROR_DEVICE_LOST;
    return isInBacklog(*fence)
               ? VK_TIMEOUT
               : vkWaitForFences(device, count, fence, all, timeout);
  }

  void destroyFence(VkDevice device, VkFence fence,
                    const VkAllocationCallbacks *callbacks) const {
    EXPECT(!isInBacklog(fence));
    vkDestroyFence(device, fence, callbacks);
  }

  MockDevice &mock;
  VkPhysicalDeviceMemoryProperties memory = getMemory(mock.pose);
  /// The real memory type that serves for all of the pose's.
  uint32_t realType = 0;
  /// Pipelines may be made on any thread.
  std::mutex mutex;
  std::map<std::string_view, uint64_t> counts;
  std::map<VkDeviceMemory, Allocation> allocations;
  std::deque<Submission> backlog;
  /// Those of the command buffer that is being recorded.
  uint64_t workgroups = 0;
  Fault fault = {};
  bool isLost = false;
};

/// An entry of the table, which passes the calls of `name` to `target`.
#define INTERCEPT(name, gain, target)                                          \
  {#name, PFN_vkVoidFunction(PFN_##name([](auto... arguments) {                \
     return current->intercept(#name, gain,                                    \
                               [&] { return target(arguments...); });          \
   }))}
#define WATCH(name) INTERCEPT(name, 0, name)
#define WATCH_OBJECTS(type)                                                    \
  INTERCEPT(vkCreate##type, 1, vkCreate##type),                                \
      INTERCEPT(vkDestroy##type, -1, vkDestroy##type)

const MockDevice::Driver::Functions &MockDevice::Driver::getFunctions() {
  static const Functions functions = {
      {"vkGetInstanceProcAddr",
       PFN_vkVoidFunction(
           PFN_vkGetInstanceProcAddr([](VkInstance instance, const char *name) {
             return find(name, vkGetInstanceProcAddr(instance, name));
           }))},
      {"vkGetDeviceProcAddr",
       PFN_vkVoidFunction(
           PFN_vkGetDeviceProcAddr([](VkDevice device, const char *name) {
             return find(name, vkGetDeviceProcAddr(device, name));
           }))},
      INTERCEPT(vkGetPhysicalDeviceProperties, 0, current->getProperties),
      INTERCEPT(vkGetPhysicalDeviceMemoryProperties, 0,
                current->getMemoryProperties),
      INTERCEPT(vkGetBufferMemoryRequirements, 0, current->getRequirements),
      INTERCEPT(vkAllocateMemory, 1, current->allocate),
      INTERCEPT(vkFreeMemory, -1, current->free),
      INTERCEPT(vkMapMemory, 0, current->map),
      INTERCEPT(vkBeginCommandBuffer, 0, current->begin),
      INTERCEPT(vkCmdDispatch, 0, current->dispatch),
      INTERCEPT(vkCmdDispatchBase, 0, current->dispatchBase),
      INTERCEPT(vkQueueSubmit, 0, current->submit),
      INTERCEPT(vkWaitForFences, 0, current->wait),
      INTERCEPT(vkCreateFence, 1, vkCreateFence),
      INTERCEPT(vkDestroyFence, -1, current->destroyFence),
      INTERCEPT(vkCreateComputePipelines, 1, vkCreateComputePipelines),
      INTERCEPT(vkDestroyPipeline, -1, vkDestroyPipeline),
      INTERCEPT(vkAllocateCommandBuffers, 1, vkAllocateCommandBuffers),
      INTERCEPT(vkFreeCommandBuffers, -1, vkFreeCommandBuffers),
      WATCH(vkAllocateDescriptorSets),
      WATCH(vkBindBufferMemory),
      WATCH(vkEndCommandBuffer),
      WATCH(vkResetFences),
      WATCH_OBJECTS(Buffer),
      WATCH_OBJECTS(CommandPool),
      WATCH_OBJECTS(DescriptorPool),
      WATCH_OBJECTS(DescriptorSetLayout),
      WATCH_OBJECTS(PipelineCache),
      WATCH_OBJECTS(PipelineLayout),
      WATCH_OBJECTS(ShaderModule),
  };
  return functions;
}

//===----------------------------------------------------------------------===//
// The functions that a test sees
//===----------------------------------------------------------------------===//

MockDevice::MockDevice(const OwnDevice &real, Pose pose, Pace pace)
    : real(real), pose(pose), pace(pace), driver(new Driver{*this}) {
  EXPECT(!Driver::current);
  Driver::current = driver.get();
}

MockDevice::~MockDevice() {
  EXPECT(objects == 0 && driver->backlog.empty());
  Driver::current = nullptr;
}

tospirv_vulkan_device MockDevice::describe() const {
  tospirv_vulkan_device vulkan = real;
  vulkan.get_instance_proc_addr = PFN_vkGetInstanceProcAddr(
      Driver::getFunctions().at("vkGetInstanceProcAddr"));
  return vulkan;
}

uint64_t MockDevice::count(std::string_view function) const {
  auto found = Driver::getFunctions().find(function);
  EXPECT(found != Driver::getFunctions().end());
  return driver->counts[found->first];
}

void MockDevice::fail(std::string_view function, VkResult result,
                      uint64_t skipped, uint64_t times) {
  driver->fault = {function, result, count(function) + skipped, times, false};
}

bool MockDevice::recover() {
  driver->fault.times = 0;
  return driver->fault.hasHappened;
}

void MockDevice::advance(size_t count) {
  for (; count != 0 && !driver->backlog.empty(); --count)
    driver->runOldest();
}

size_t MockDevice::getBacklog() const { return driver->backlog.size(); }
