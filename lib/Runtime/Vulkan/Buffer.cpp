//===- Buffer.cpp - A buffer and its memory -------------------------------===//

#include "Runtime/Vulkan/Buffer.h"
#include "Support/Error.h"

#include <algorithm>
#include <bitset>

using namespace mlir::tospirv;
using namespace mlir::tospirv::vulkan;

using MemoryFlag = vk::MemoryPropertyFlagBits;

constexpr auto kCoherent = MemoryFlag::eHostVisible | MemoryFlag::eHostCoherent;
/// A type with any other flag is for a special use, such as protected content.
constexpr auto kOrdinary =
    kCoherent | MemoryFlag::eHostCached | MemoryFlag::eDeviceLocal;

static bool has(const vk::MemoryType &type, vk::MemoryPropertyFlags flags) {
  return (type.propertyFlags & flags) == flags;
}

/// Returns the best type of each heap that can serve, best first. Only those in
/// the mask `allowed` count. Vulkan guarantees one at either location.
static std::vector<uint32_t>
rankMemoryTypes(const vk::PhysicalDeviceMemoryProperties &memory,
                uint32_t allowed, Buffer::Location location, bool isDiscrete) {
  bool isOnHost = location == Buffer::Location::Host;
  std::vector<uint32_t> types;
  for (uint32_t i = 0; i < memory.memoryTypeCount; ++i)
    if ((allowed >> i & 1) &&
        !(memory.memoryTypes[i].propertyFlags & ~kOrdinary) &&
        (!isOnHost || has(memory.memoryTypes[i], kCoherent)))
      types.push_back(i);
  // Among types with the flags that we need, Vulkan lists the fastest first.
  auto wanted = isOnHost ? MemoryFlag::eHostCached : MemoryFlag::eDeviceLocal;
  std::ranges::sort(types, {}, [&](uint32_t i) {
    return std::pair(!has(memory.memoryTypes[i], wanted), i);
  });

  std::vector<uint32_t> best;
  std::bitset<VK_MAX_MEMORY_HEAPS> isSeen;
  for (uint32_t first : types) {
    const vk::MemoryType &type = memory.memoryTypes[first];
    if (isSeen[type.heapIndex])
      continue;
    isSeen.set(type.heapIndex);
    // In unified memory, a type that the host can reach costs kernels nothing.
    auto reachable = std::ranges::find_if(types, [&](uint32_t i) {
      return memory.memoryTypes[i].heapIndex == type.heapIndex &&
             has(memory.memoryTypes[i], type.propertyFlags | kCoherent);
    });
    best.push_back(isDiscrete || reachable == types.end() ? first : *reachable);
  }
  return best;
}

Buffer::Buffer(std::shared_ptr<Device> owner, uint64_t size, Location location,
               Heaps heaps)
    : device(std::move(owner)), id(device->takeId()), size(size),
      location(location) {
  uint64_t maxSize = device->getMaxBufferSize();
  auto describe = [&](const auto &...cause) {
    return concat("cannot allocate ", size, " bytes on the device: ", cause...);
  };
  if (size > maxSize)
    fail(describe("its limit for one allocation is ", maxSize));
  if (device->allocationCount >=
      device->physical.properties.limits.maxMemoryAllocationCount)
    throw OutOfMemory(describe("it has reached its limit of ",
                               device->allocationCount, " allocations"));
  try {
    allocate(heaps);
  } catch (const vk::SystemError &error) {
    fail(describe(error.what()));
  }
  if (!*memory)
    throw OutOfMemory(describe("it is out of memory"));

  ++device->allocationCount;
  device->heapBytes[heap] += size;
  if (location == Location::Device)
    device->deviceBytes += size;
  device->peakBytes = std::max(device->peakBytes, device->deviceBytes);
}

/// Leaves `memory` null if none of the `heaps` has room.
void Buffer::allocate(Heaps heaps) {
  using enum vk::BufferUsageFlagBits;
  vk::BufferUsageFlags usage = eStorageBuffer | eTransferSrc | eTransferDst;
  if (device->hasAddresses)
    usage |= eShaderDeviceAddress;
  owned = device->get().createBuffer({{}, size, usage});
  handle = *owned;
  vk::MemoryRequirements needs = owned.getMemoryRequirements();
  for (uint32_t type : rankMemoryTypes(device->memory, needs.memoryTypeBits,
                                       location, device->isDiscrete())) {
    if (tryAllocate(type, needs.size) || heaps == Heaps::Best)
      return;
    fellBack = true;
  }
}

bool Buffer::tryAllocate(uint32_t typeIndex, uint64_t bytes) {
  const vk::MemoryType &type = device->memory.memoryTypes[typeIndex];
  // Past a heap's size, a driver need not fail. It may page instead.
  heap = type.heapIndex;
  if (device->heapBytes[heap] + bytes > device->memory.memoryHeaps[heap].size)
    return false;
  vk::MemoryAllocateFlagsInfo flags(vk::MemoryAllocateFlagBits::eDeviceAddress);
  try {
    memory = device->get().allocateMemory(
        {bytes, typeIndex, device->hasAddresses ? &flags : nullptr});
  } catch (const vk::OutOfDeviceMemoryError &) {
    return false;
  } catch (const vk::OutOfHostMemoryError &) {
    return false;
  }
  owned.bindMemory(*memory, 0);
  if (device->hasAddresses)
    address = device->get().getBufferAddress({handle});
  if (has(type, kCoherent) &&
      (location == Location::Host || !device->isDiscrete())) {
    mapping = {static_cast<std::byte *>(memory.mapMemory(0, size)), size};
    cached = has(type, MemoryFlag::eHostCached);
  }
  return true;
}

Buffer::Buffer(std::shared_ptr<Device> owner, VkBuffer borrowed)
    : device(std::move(owner)), id(device->takeId()), handle(borrowed) {}

Buffer::~Buffer() {
  if (isBorrowed())
    return;
  --device->allocationCount;
  device->heapBytes[heap] -= size;
  if (location == Location::Device)
    device->deviceBytes -= size;
}
