//===- Device.cpp - An open device ----------------------------------------===//

#include "Runtime/Vulkan/Device.h"
#include "Bundle/Manifest.h"
#include "Support/Error.h"

#include <algorithm>

using namespace mlir::tospirv;
using namespace mlir::tospirv::vulkan;

Device::Handle::~Handle() {
  if (isBorrowed)
    device.release();
}

Device::Device(PhysicalDevice physical, const FeatureNames &needed)
    : physical(std::move(physical)),
      queueFamily(findComputeQueueFamily(this->physical.handle).value()),
      handle{createDevice(this->physical, queueFamily, needed), false},
      queue(get(), queueFamily, 0),
      hasAddresses(needed.contains(bundle::kAddressCapability)) {}

Device::Device(PhysicalDevice physical, VkDevice device, uint32_t queueFamily,
               VkQueue queue)
    : physical(std::move(physical)), queueFamily(queueFamily),
      handle{{this->physical.handle, device}, true}, queue(get(), queue),
      hasAddresses(getTarget().hasCapability(bundle::kAddressCapability)) {
  auto families = this->physical.handle.getQueueFamilyProperties();
  if (queueFamily >= families.size() ||
      !(families[queueFamily].queueFlags & vk::QueueFlagBits::eCompute))
    fail("queue family ", queueFamily, " cannot run compute work");
}

uint64_t Device::getArrayAlignment() const {
  return std::max(physical.properties.limits.minStorageBufferOffsetAlignment,
                  bundle::kArrayPadding);
}

uint64_t Device::getMaxBufferSize() const {
  uint64_t largest = 0;
  for (uint32_t i = 0; i < memory.memoryTypeCount; ++i)
    largest = std::max(
        largest, memory.memoryHeaps[memory.memoryTypes[i].heapIndex].size);
  if (largest == 0)
    fail("the device '", getTarget().name,
         "' has no memory, and can only compile kernels");
  return std::min(largest, physical.maxAllocationSize);
}

uint64_t Device::getTimestampMask() const {
  uint32_t bits = physical.handle.getQueueFamilyProperties()[queueFamily]
                      .timestampValidBits;
  return bits == 0 ? 0 : UINT64_MAX >> (64 - bits);
}
