//===- Device.cpp - An open device and its memory -------------------------===//

#include "Runtime/Vulkan/Device.h"
#include "Bundle/Manifest.h"
#include "Support/Error.h"

#include <algorithm>

using namespace mlir::tospirv;
using namespace mlir::tospirv::vulkan;

using MemoryFlag = vk::MemoryPropertyFlagBits;

/// Returns the first memory type that is in the mask `allowed` and has `flags`.
/// Vulkan orders the types so that the first is the best: it has the fewest
/// other flags, and is the fastest of those.
static std::optional<uint32_t>
findMemoryType(const vk::PhysicalDeviceMemoryProperties &memory,
               uint32_t allowed, vk::MemoryPropertyFlags flags) {
  for (uint32_t i = 0; i < memory.memoryTypeCount; ++i)
    if ((allowed >> i & 1) &&
        (memory.memoryTypes[i].propertyFlags & flags) == flags)
      return i;
  return std::nullopt;
}

/// Vulkan guarantees that a buffer can have a device-local type, and also a
/// host-coherent one, so this always finds one. A cached type is preferred on
/// the host, where results are read.
static uint32_t
chooseMemoryType(const vk::PhysicalDeviceMemoryProperties &memory,
                 uint32_t allowed, Buffer::Location location) {
  if (location == Buffer::Location::Device)
    return findMemoryType(memory, allowed, MemoryFlag::eDeviceLocal).value();
  auto coherent = MemoryFlag::eHostVisible | MemoryFlag::eHostCoherent;
  return findMemoryType(memory, allowed, coherent | MemoryFlag::eHostCached)
      .value_or(findMemoryType(memory, allowed, coherent).value());
}

//===----------------------------------------------------------------------===//
// Device
//===----------------------------------------------------------------------===//

Device::Handle::~Handle() {
  if (isBorrowed)
    device.release();
}

Device::Device(PhysicalDevice physical, const FeatureNames &needed)
    : physical(std::move(physical)),
      queueFamily(findComputeQueueFamily(this->physical.handle).value()),
      handle{createDevice(this->physical, queueFamily, needed), false},
      queue(get(), queueFamily, 0),
      hasAddresses(needed.contains(bundle::kAddressCapability)) {
  initialize();
}

Device::Device(PhysicalDevice physical, VkDevice device, uint32_t queueFamily,
               VkQueue queue)
    : physical(std::move(physical)), queueFamily(queueFamily),
      handle{{this->physical.handle, device}, true}, queue(get(), queue),
      hasAddresses(getTarget().hasCapability(bundle::kAddressCapability)) {
  auto families = this->physical.handle.getQueueFamilyProperties();
  if (queueFamily >= families.size() ||
      !(families[queueFamily].queueFlags & vk::QueueFlagBits::eCompute))
    fail("queue family ", queueFamily, " cannot run compute work");
  initialize();
}

void Device::initialize() {
  cache = get().createPipelineCache({});
  memory = physical.handle.getMemoryProperties();
  // A driver with no hardware behind it has no memory. It can make pipelines,
  // but no buffer or fence.
  if (!findMemoryType(memory, ~0U, MemoryFlag::eDeviceLocal))
    return;
  commandPool = get().createCommandPool(
      {vk::CommandPoolCreateFlagBits::eResetCommandBuffer, queueFamily});
  fence = get().createFence({});
  uint32_t type = chooseMemoryType(memory, ~0U, Buffer::Location::Device);
  maxBufferSize =
      std::min(physical.maxAllocationSize,
               memory.memoryHeaps[memory.memoryTypes[type].heapIndex].size);
}

uint64_t Device::getArrayAlignment() const {
  return std::max(physical.properties.limits.minStorageBufferOffsetAlignment,
                  bundle::kArrayPadding);
}

uint64_t Device::getTimestampMask() const {
  uint32_t bits = physical.handle.getQueueFamilyProperties()[queueFamily]
                      .timestampValidBits;
  return bits == 0 ? 0 : UINT64_MAX >> (64 - bits);
}

// Command buffers are reused and never freed. That also avoids a race in recent
// validation layers, which can crash when a command buffer is freed just after
// its fence is signalled.
std::shared_ptr<vk::raii::CommandBuffer> Device::takeCommandBuffer() {
  for (const auto &commands : commandBuffers) {
    // Only this list still refers to it.
    if (commands.use_count() == 1) {
      commands->reset();
      return commands;
    }
  }
  auto allocated = get().allocateCommandBuffers(
      {*commandPool, vk::CommandBufferLevel::ePrimary, 1});
  return commandBuffers.emplace_back(
      std::make_shared<vk::raii::CommandBuffer>(std::move(allocated[0])));
}

void Device::run(
    std::span<const std::shared_ptr<vk::raii::CommandBuffer>> parts) {
  constexpr const char *kLost = "the device was lost; open it again";
  if (isLost)
    fail(kLost);
  try {
    for (const auto &part : parts) {
      // A fence also waits for all that was submitted before it.
      queue.submit(vk::SubmitInfo().setCommandBuffers(**part),
                   &part == &parts.back() ? *fence : vk::Fence());
      // If anything throws now, the commands may still be running and there is
      // no way to learn when they end. So the device counts as lost until the
      // wait returns.
      isLost = true;
    }
    while (get().waitForFences(*fence, VK_TRUE, UINT64_MAX) ==
           vk::Result::eTimeout) {
    }
    get().resetFences(*fence);
    isLost = false;
  } catch (const vk::DeviceLostError &) {
    isLost = true;
    fail(kLost);
  }
}

//===----------------------------------------------------------------------===//
// Buffer
//===----------------------------------------------------------------------===//

Buffer::Buffer(std::shared_ptr<Device> owner, uint64_t size, Location location)
    : device(std::move(owner)), id(device->takeId()), size(size) {
  if (device->maxBufferSize == 0)
    fail("the device '", device->getTarget().name,
         "' has no memory, and can only compile kernels");
  withContext(concat("cannot allocate ", size, " bytes on the device"), [&] {
    if (size > device->maxBufferSize)
      fail("its limit for one allocation is ", device->maxBufferSize);
    if (device->allocationCount >=
        device->physical.properties.limits.maxMemoryAllocationCount)
      fail("it has reached its limit of ", device->allocationCount,
           " allocations");

    using enum vk::BufferUsageFlagBits;
    vk::BufferUsageFlags usage = eStorageBuffer | eTransferSrc | eTransferDst;
    vk::MemoryAllocateFlagsInfo flags(
        vk::MemoryAllocateFlagBits::eDeviceAddress);
    if (device->hasAddresses)
      usage |= eShaderDeviceAddress;
    owned = device->get().createBuffer({{}, size, usage});
    handle = *owned;
    vk::MemoryRequirements needs = owned.getMemoryRequirements();
    memory = device->get().allocateMemory(
        {needs.size,
         chooseMemoryType(device->memory, needs.memoryTypeBits, location),
         device->hasAddresses ? &flags : nullptr});
    owned.bindMemory(*memory, 0);
    if (location == Location::Host)
      mapping = static_cast<std::byte *>(memory.mapMemory(0, size));
  });
  ++device->allocationCount;
  if (!mapping)
    device->allocatedBytes += size;
  device->peakBytes = std::max(device->peakBytes, device->allocatedBytes);
}

Buffer::Buffer(std::shared_ptr<Device> owner, VkBuffer borrowed)
    : device(std::move(owner)), id(device->takeId()), handle(borrowed) {}

Buffer::~Buffer() {
  if (!isBorrowed())
    --device->allocationCount;
  if (!mapping)
    device->allocatedBytes -= size;
}
