//===- PhysicalDevice.cpp - Finding and describing devices ----------------===//

#include "Runtime/Vulkan/PhysicalDevice.h"
#include "Bundle/Manifest.h"
#include "Bundle/PortableTargets.h"
#include "Runtime/Vulkan/Loader.h"
#include "Runtime/Vulkan/MatrixExtension.h"
#include "Support/Error.h"

#include <algorithm>
#include <span>

using namespace mlir::tospirv;
using namespace mlir::tospirv::vulkan;

/// The newest version whose rules the runtime was written against.
constexpr uint32_t kNewestApiVersion = VK_API_VERSION_1_3;

/// Debian 12's lavapipe, 22.3.6, has quirks that no query reveals (see
/// `TargetQuirks`). This is the oldest version that was measured to have none
/// of them. The versions in between are taken to have them, which is safe.
constexpr uint32_t kFixedLavapipeVersion = VK_MAKE_API_VERSION(0, 26, 2, 0);

/// The `vendorID` of Intel, which is its PCI id.
constexpr uint32_t kIntel = 0x8086;

/// A *portability driver*, such as MoltenVK on Metal, lacks some features that
/// Vulkan requires, none of which kernels use. The loader hides such a driver
/// unless asked for it, and its devices must be opened with this extension.
constexpr const char *kPortabilitySubset = "VK_KHR_portability_subset";

static bool contains(std::span<const vk::ExtensionProperties> extensions,
                     std::string_view name) {
  return std::ranges::any_of(extensions, [&](const auto &extension) {
    return name == extension.extensionName.data();
  });
}

Instance::Instance() : context(openLoader()) {
  if (!context.getDispatcher()->vkEnumerateInstanceVersion)
    failWithoutDriver("the Vulkan loader is older than version 1.1");
  apiVersion = std::min(context.enumerateInstanceVersion(), kNewestApiVersion);
  vk::ApplicationInfo application(nullptr, 0, "ConvertToSPIRV", 0, apiVersion);
  vk::InstanceCreateInfo info({}, &application);
  const char *portability = VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME;
  if (contains(context.enumerateInstanceExtensionProperties(), portability))
    info.setFlags(vk::InstanceCreateFlagBits::eEnumeratePortabilityKHR)
        .setPEnabledExtensionNames(portability);
  try {
    handle = context.createInstance(info);
  } catch (const vk::IncompatibleDriverError &) {
    failWithoutDriver("found no Vulkan driver");
  } catch (const vk::InitializationFailedError &) {
    failWithoutDriver("no Vulkan driver could start");
  }
}

Instance::Instance(PFN_vkGetInstanceProcAddr getProcAddr, VkInstance instance,
                   uint32_t apiVersion)
    : context(getProcAddr), handle(context, instance),
      apiVersion(std::min(apiVersion, kNewestApiVersion)), isBorrowed(true) {}

Instance::~Instance() {
  if (isBorrowed)
    handle.release();
}

template <typename Properties>
static Properties getProperties(const PhysicalDevice &device) {
  return device.handle
      .getProperties2<vk::PhysicalDeviceProperties2, Properties>()
      .template get<Properties>();
}

static SPIRVVersion getSPIRVVersion(uint32_t apiVersion) {
  if (apiVersion >= VK_API_VERSION_1_3)
    return {1, 6};
  return {1, apiVersion >= VK_API_VERSION_1_2 ? 5U : 3U};
}

/// Records the subgroup sizes that kernels can rely on. The `subgroupSize` that
/// a device reports is no promise, because some drivers choose a size for each
/// pipeline. A size is certain only if the device has no other, or if the
/// pipeline can require it.
static void describeSubgroups(const PhysicalDevice &device,
                              TargetDescription &target) {
  bool canRequire = std::erase(target.capabilities, kSubgroupSizeControl) != 0;
  // A kernel can rely on the size of its subgroups only if they are also full.
  if (std::erase(target.capabilities, kFullSubgroups) == 0)
    return;
  auto sizes =
      getProperties<vk::PhysicalDeviceSubgroupSizeControlProperties>(device);
  if (sizes.minSubgroupSize == sizes.maxSubgroupSize) {
    target.subgroupSize = sizes.minSubgroupSize;
  } else if (canRequire && (sizes.requiredSubgroupSizeStages &
                            vk::ShaderStageFlagBits::eCompute)) {
    target.subgroupSizeRange = {sizes.minSubgroupSize, sizes.maxSubgroupSize};
    if (sizes.maxComputeWorkgroupSubgroups <
        target.limits.workgroupInvocations / sizes.minSubgroupSize)
      target.limits.workgroupSubgroups = sizes.maxComputeWorkgroupSubgroups;
  }
}

/// Returns the number of the device's cores, or 0. Only vendors' extensions
/// tell it, and Intel has none. Their properties may be read whether or not
/// they are enabled.
static uint32_t countComputeUnits(const PhysicalDevice &device) {
  auto extensions = device.handle.enumerateDeviceExtensionProperties();
  if (contains(extensions, VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME))
    return getProperties<vk::PhysicalDeviceShaderSMBuiltinsPropertiesNV>(device)
        .shaderSMCount;
  if (contains(extensions, VK_AMD_SHADER_CORE_PROPERTIES_2_EXTENSION_NAME))
    return getProperties<vk::PhysicalDeviceShaderCoreProperties2AMD>(device)
        .activeComputeUnitCount;
  if (contains(extensions, VK_ARM_SHADER_CORE_BUILTINS_EXTENSION_NAME))
    return getProperties<vk::PhysicalDeviceShaderCoreBuiltinsPropertiesARM>(
               device)
        .shaderCoreCount;
  return 0;
}

static TargetDescription describe(const PhysicalDevice &device,
                                  const VkDeviceCreateInfo *enabled) {
  const vk::PhysicalDeviceProperties &properties = device.properties;
  const vk::PhysicalDeviceLimits &limits = properties.limits;
  bool isCPU = properties.deviceType == vk::PhysicalDeviceType::eCpu;
  bool isOldLavapipe = isCPU && properties.vendorID == VK_VENDOR_ID_MESA &&
                       properties.driverVersion < kFixedLavapipeVersion;

  TargetDescription target;
  target.name = properties.deviceName.data();
  target.spirvVersion = getSPIRVVersion(device.apiVersion);
  describeFeatures(device.handle, device.apiVersion, enabled, target);
  target.deviceKind = isCPU ? DeviceKind::CPU : DeviceKind::GPU;
  target.limits = {
      .workgroupCount = limits.maxComputeWorkGroupCount,
      .workgroupSize = limits.maxComputeWorkGroupSize,
      .workgroupInvocations = limits.maxComputeWorkGroupInvocations,
      .workgroupMemory = limits.maxComputeSharedMemorySize,
      .pushConstantBytes = limits.maxPushConstantsSize,
      .storageBuffers = std::min({limits.maxPerStageDescriptorStorageBuffers,
                                  limits.maxDescriptorSetStorageBuffers,
                                  limits.maxPerStageResources}),
      .storageBufferRange = limits.maxStorageBufferRange};
  describeSubgroups(device, target);
  target.computeUnits = countComputeUnits(device);
  if (properties.vendorID == kIntel && !isCPU)
    target.costs = getIntelCosts();
  target.matrices =
      listMatrixShapes(device.instance->get(), *device.handle, target);
  if (!isOldLavapipe)
    target.quirks.maxLoopIterations = 0;
  target.quirks.fastUniformLoads = !isOldLavapipe;
  // Only kernels for these drivers use device addresses. On another, the
  // feature would change how all memory is allocated, for no gain.
  if (!isCPU || isOldLavapipe) {
    std::erase(target.capabilities, bundle::kAddressCapability);
    std::erase(target.extensions, bundle::kAddressExtension);
  }
  return target;
}

PhysicalDevice::PhysicalDevice(std::shared_ptr<Instance> instance,
                               VkPhysicalDevice device,
                               const VkDeviceCreateInfo *enabled)
    : instance(std::move(instance)), handle(this->instance->get(), device),
      properties(handle.getProperties()),
      apiVersion(
          std::min(properties.apiVersion, this->instance->getApiVersion())) {
  if (apiVersion < VK_API_VERSION_1_1)
    fail("the instance and the device must have Vulkan 1.1 or later");
  maxAllocationSize =
      getProperties<vk::PhysicalDeviceMaintenance3Properties>(*this)
          .maxMemoryAllocationSize;
  if (apiVersion >= VK_API_VERSION_1_3)
    maxAllocationSize =
        std::min(maxAllocationSize,
                 getProperties<vk::PhysicalDeviceMaintenance4Properties>(*this)
                     .maxBufferSize);
  target = describe(*this, enabled);
}

std::optional<uint32_t>
vulkan::findComputeQueueFamily(const vk::raii::PhysicalDevice &device) {
  auto families = device.getQueueFamilyProperties();
  std::optional<uint32_t> first;
  for (uint32_t i = 0; i < families.size(); ++i) {
    vk::QueueFlags flags = families[i].queueFlags;
    if (!(flags & vk::QueueFlagBits::eCompute))
      continue;
    if (!(flags & vk::QueueFlagBits::eGraphics) &&
        families[i].timestampValidBits != 0)
      return i;
    first = first.value_or(i);
  }
  return first;
}

vk::raii::Device vulkan::createDevice(const PhysicalDevice &physical,
                                      uint32_t queueFamily,
                                      FeatureNames needed) {
  // On a device with several subgroup sizes, a kernel has to ask for its own.
  if (needed.contains(kFullSubgroups) && physical.target.subgroupSize == 0)
    needed.insert(kSubgroupSizeControl);
  FeatureChain features;
  std::vector<const char *> extensions =
      enableFeatures(std::move(needed), physical.apiVersion, features);
  if (contains(physical.handle.enumerateDeviceExtensionProperties(),
               kPortabilitySubset))
    extensions.push_back(kPortabilitySubset);
  const float priority = 1;
  vk::DeviceQueueCreateInfo queue({}, queueFamily, 1, &priority);
  return physical.handle.createDevice(vk::DeviceCreateInfo()
                                          .setQueueCreateInfos(queue)
                                          .setPEnabledExtensionNames(extensions)
                                          .setPNext(features.getHead()));
}

std::vector<PhysicalDevice> vulkan::listDevices() {
  auto instance = std::make_shared<Instance>();
  std::vector<vk::raii::PhysicalDevice> handles;
  try {
    handles = instance->get().enumeratePhysicalDevices();
  } catch (const vk::InitializationFailedError &) {
    failWithoutDriver("no Vulkan driver found a device");
  }

  using enum vk::PhysicalDeviceType;
  std::vector<PhysicalDevice> devices;
  for (auto type : {eDiscreteGpu, eIntegratedGpu, eVirtualGpu, eOther, eCpu})
    for (const vk::raii::PhysicalDevice &handle : handles)
      if (auto properties = handle.getProperties();
          properties.deviceType == type &&
          properties.apiVersion >= VK_API_VERSION_1_1 &&
          findComputeQueueFamily(handle))
        devices.emplace_back(instance, *handle);
  if (devices.empty())
    failWithoutDriver("found no device with Vulkan 1.1");
  return devices;
}

PhysicalDevice vulkan::getDevice(size_t index) {
  std::vector<PhysicalDevice> devices = listDevices();
  size_t i = 0;
  if (index >= devices.size())
    fail("there is no device ", index, "; the devices are ",
         join(devices, ", ", [&](const PhysicalDevice &device) {
           return concat(i++, ": ", device.target.name);
         }));
  return std::move(devices[index]);
}
