//===- Features.cpp - SPIR-V capabilities in Vulkan's terms ---------------===//
//
// One table, in `getExtensions`, serves both directions. It follows the
// appendix "Vulkan Environment for SPIR-V" of the Vulkan specification.
//
//===----------------------------------------------------------------------===//

#include "Runtime/Vulkan/Features.h"
#include "Bundle/Manifest.h"
#include "Runtime/Vulkan/MatrixExtension.h"

#include <algorithm>
#include <cstring>
#include <optional>

using namespace mlir::tospirv;
using namespace mlir::tospirv::vulkan;

namespace {

/// Where a `VkBool32` is: the type of its structure, and its offset there.
struct Field {
  VkStructureType type;
  size_t offset;
};

/// A feature that began in an extension can be enabled in two places: in the
/// extension's `own` structure, or in that of the Vulkan version that `adopted`
/// it, such as `VkPhysicalDeviceVulkan12Features`. The runtime uses the first,
/// but an application's device may have been created with either.
struct Feature {
  Field own;
  Field adopted;
};

using FloatControls = vk::PhysicalDeviceFloatControlsProperties;

/// Execution modes for floats are not features to enable, but properties to
/// read. These are the properties for one mode, for each float type.
struct FloatMode {
  vk::Bool32 FloatControls::*f16, FloatControls::*f32, FloatControls::*f64;
};

/// A SPIR-V capability. A device has it if it has all the `features`, or, for
/// an execution mode, the `floatMode`.
struct Capability {
  const char *name;
  std::vector<Feature> features;
  std::optional<FloatMode> floatMode = std::nullopt;
};

/// The capabilities that one Vulkan extension brings.
struct Extension {
  const char *vulkanName;
  /// The version of Vulkan from which it is in the core, and need not be
  /// enabled.
  uint32_t coreVersion;
  /// The SPIR-V extension that it allows, if any.
  const char *spirvName;
  std::vector<Capability> capabilities;
};

} // namespace

#define FIELD(Struct, member)                                                  \
  Field {                                                                      \
    VkStructureType(vk::PhysicalDevice##Struct::structureType),                \
        offsetof(VkPhysicalDevice##Struct, member)                             \
  }
#define FEATURE(Struct, Adopter, member)                                       \
  Feature { FIELD(Struct##Features, member), FIELD(Adopter##Features, member) }
#define UNADOPTED(Struct, member)                                              \
  Feature { FIELD(Struct, member), FIELD(Struct, member) }
#define FLOAT_MODE(Mode)                                                       \
  FloatMode {                                                                  \
    &FloatControls::shader##Mode##Float16,                                     \
        &FloatControls::shader##Mode##Float32,                                 \
        &FloatControls::shader##Mode##Float64                                  \
  }

constexpr uint32_t kNeverCore = UINT32_MAX;
/// A name of our own for `shaderSubgroupExtendedTypes`, which has none in
/// SPIR-V. Subgroup operations need it for f16, and for integers of other than
/// 32 bits. Of such operations, the compiler emits only reductions of i64.
constexpr const char *kExtendedTypes = "SubgroupExtendedTypes";

constexpr const char *kMatrixExtension = "VK_KHR_cooperative_matrix";
constexpr Field kMatrixFeature = {kMatrixFeaturesType,
                                  sizeof(VkBaseOutStructure)};

static const std::vector<Extension> &getExtensions() {
  // Enabling `vulkanMemoryModel` alone would forbid the device scope in every
  // kernel, even in one with another memory model. So the two go together.
  static const std::vector memoryModel = {
      FEATURE(VulkanMemoryModel, Vulkan12, vulkanMemoryModel),
      FEATURE(VulkanMemoryModel, Vulkan12, vulkanMemoryModelDeviceScope)};
  static const std::vector dotProduct = {
      FEATURE(ShaderIntegerDotProduct, Vulkan13, shaderIntegerDotProduct)};
  static const Feature bufferPointers =
      FEATURE(VariablePointers, Vulkan11, variablePointersStorageBuffer);

  // For atomics, Vulkan has one feature for buffers and one for workgroup
  // memory, while SPIR-V has one capability. So that needs both.
  // clang-format off
  static const std::vector<Extension> extensions = {
    {nullptr, VK_API_VERSION_1_0, "SPV_KHR_storage_buffer_storage_class", {
      {"Shader", {}},
      {"Matrix", {}},
      {"Int16", {UNADOPTED(Features2, features.shaderInt16)}},
      {"Int64", {UNADOPTED(Features2, features.shaderInt64)}},
      {"Float64", {UNADOPTED(Features2, features.shaderFloat64)}}}},
    {nullptr, VK_API_VERSION_1_1, "SPV_KHR_16bit_storage", {
      {"StorageBuffer16BitAccess",
       {FEATURE(16BitStorage, Vulkan11, storageBuffer16BitAccess)}},
      {"StorageUniform16",
       {FEATURE(16BitStorage, Vulkan11, uniformAndStorageBuffer16BitAccess)}},
      {"StoragePushConstant16",
       {FEATURE(16BitStorage, Vulkan11, storagePushConstant16)}}}},
    {nullptr, VK_API_VERSION_1_1, "SPV_KHR_variable_pointers", {
      {"VariablePointersStorageBuffer", {bufferPointers}},
      {"VariablePointers",
       {bufferPointers,
        FEATURE(VariablePointers, Vulkan11, variablePointers)}}}},
    {"VK_KHR_shader_float16_int8", VK_API_VERSION_1_2, nullptr, {
      {"Float16", {FEATURE(ShaderFloat16Int8, Vulkan12, shaderFloat16)}},
      {"Int8", {FEATURE(ShaderFloat16Int8, Vulkan12, shaderInt8)}}}},
    {"VK_KHR_8bit_storage", VK_API_VERSION_1_2, "SPV_KHR_8bit_storage", {
      {"StorageBuffer8BitAccess",
       {FEATURE(8BitStorage, Vulkan12, storageBuffer8BitAccess)}},
      {"UniformAndStorageBuffer8BitAccess",
       {FEATURE(8BitStorage, Vulkan12, uniformAndStorageBuffer8BitAccess)}},
      {"StoragePushConstant8",
       {FEATURE(8BitStorage, Vulkan12, storagePushConstant8)}}}},
    {"VK_KHR_shader_atomic_int64", VK_API_VERSION_1_2, nullptr, {
      {"Int64Atomics",
       {FEATURE(ShaderAtomicInt64, Vulkan12, shaderBufferInt64Atomics),
        FEATURE(ShaderAtomicInt64, Vulkan12, shaderSharedInt64Atomics)}}}},
    {"VK_KHR_shader_float_controls", VK_API_VERSION_1_2,
     "SPV_KHR_float_controls", {
      {"SignedZeroInfNanPreserve", {}, FLOAT_MODE(SignedZeroInfNanPreserve)},
      {"RoundingModeRTE", {}, FLOAT_MODE(RoundingModeRTE)},
      {"DenormPreserve", {}, FLOAT_MODE(DenormPreserve)}}},
    {"VK_KHR_vulkan_memory_model", VK_API_VERSION_1_2,
     "SPV_KHR_vulkan_memory_model", {
      {"VulkanMemoryModel", memoryModel},
      {"VulkanMemoryModelDeviceScope", memoryModel}}},
    {"VK_KHR_buffer_device_address", VK_API_VERSION_1_2,
     bundle::kAddressExtension, {
      {bundle::kAddressCapability,
       {FEATURE(BufferDeviceAddress, Vulkan12, bufferDeviceAddress)}}}},
    {"VK_KHR_shader_integer_dot_product", VK_API_VERSION_1_3,
     "SPV_KHR_integer_dot_product", {
      {"DotProduct", dotProduct},
      {"DotProductInputAll", dotProduct},
      {"DotProductInput4x8Bit", dotProduct},
      {"DotProductInput4x8BitPacked", dotProduct}}},
    {"VK_KHR_shader_non_semantic_info", VK_API_VERSION_1_3,
     "SPV_KHR_non_semantic_info", {}},
    {"VK_EXT_subgroup_size_control", VK_API_VERSION_1_3, nullptr, {
      {kFullSubgroups,
       {FEATURE(SubgroupSizeControl, Vulkan13, computeFullSubgroups)}},
      {kSubgroupSizeControl,
       {FEATURE(SubgroupSizeControl, Vulkan13, subgroupSizeControl)}}}},
    {"VK_KHR_shader_subgroup_extended_types", VK_API_VERSION_1_2, nullptr, {
      {kExtendedTypes,
       {FEATURE(ShaderSubgroupExtendedTypes, Vulkan12,
                shaderSubgroupExtendedTypes)}}}},
    {"VK_KHR_pipeline_executable_properties", kNeverCore, nullptr, {
      {kExecutableInfo,
       {UNADOPTED(PipelineExecutablePropertiesFeaturesKHR,
                  pipelineExecutableInfo)}}}},
    {kMatrixExtension, kNeverCore, "SPV_KHR_cooperative_matrix", {
      {kMatrixCapability, {{kMatrixFeature, kMatrixFeature}}}}},
    {"VK_EXT_shader_atomic_float", kNeverCore,
     "SPV_EXT_shader_atomic_float_add", {
      {"AtomicFloat32AddEXT",
       {UNADOPTED(ShaderAtomicFloatFeaturesEXT, shaderBufferFloat32AtomicAdd),
        UNADOPTED(ShaderAtomicFloatFeaturesEXT, shaderSharedFloat32AtomicAdd)}},
      {"AtomicFloat64AddEXT",
       {UNADOPTED(ShaderAtomicFloatFeaturesEXT, shaderBufferFloat64AtomicAdd),
        UNADOPTED(ShaderAtomicFloatFeaturesEXT,
                  shaderSharedFloat64AtomicAdd)}}}},
  };
  // clang-format on
  return extensions;
}

using SubgroupFeature = vk::SubgroupFeatureFlagBits;
constexpr std::pair<const char *, SubgroupFeature> kSubgroupCapabilities[] = {
    {"GroupNonUniform", SubgroupFeature::eBasic},
    {"GroupNonUniformVote", SubgroupFeature::eVote},
    {"GroupNonUniformArithmetic", SubgroupFeature::eArithmetic},
    {"GroupNonUniformBallot", SubgroupFeature::eBallot},
    {"GroupNonUniformShuffle", SubgroupFeature::eShuffle},
    {"GroupNonUniformShuffleRelative", SubgroupFeature::eShuffleRelative},
    {"GroupNonUniformClustered", SubgroupFeature::eClustered},
    {"GroupNonUniformQuad", SubgroupFeature::eQuad}};

std::byte *FeatureChain::getOrAdd(VkStructureType type) {
  if (type == head.sType)
    return reinterpret_cast<std::byte *>(&head);
  auto [entry, isNew] = structures.try_emplace(type);
  Structure &structure = entry->second;
  if (isNew) {
    structure.header = {type, static_cast<VkBaseOutStructure *>(head.pNext)};
    head.pNext = &structure;
  }
  return reinterpret_cast<std::byte *>(&structure);
}

/// Whether `field` is true in any structure of the `pNext` chain at `chain`.
static bool isOn(const Field &field, const void *chain) {
  for (const auto *structure = static_cast<const VkBaseInStructure *>(chain);
       structure; structure = structure->pNext) {
    if (structure->sType != field.type)
      continue;
    VkBool32 value = VK_FALSE;
    memcpy(&value,
           reinterpret_cast<const std::byte *>(structure) + field.offset,
           sizeof(value));
    if (value)
      return true;
  }
  return false;
}

/// Whether `device` has `mode` for each float type of `target`.
static bool hasFloatMode(const vk::raii::PhysicalDevice &device,
                         const FloatMode &mode,
                         const TargetDescription &target) {
  auto controls =
      device.getProperties2<vk::PhysicalDeviceProperties2, FloatControls>()
          .get<FloatControls>();
  return controls.*mode.f32 &&
         (controls.*mode.f16 || !target.hasCapability("Float16")) &&
         (controls.*mode.f64 || !target.hasCapability("Float64"));
}

/// Returns the entries of the table that are in the core at `apiVersion`, or
/// that the device offers. With `enabled`, only what that lists counts as
/// offered.
static std::vector<const Extension *>
getUsableExtensions(const vk::raii::PhysicalDevice &device, uint32_t apiVersion,
                    const VkDeviceCreateInfo *enabled) {
  std::set<std::string> names;
  if (enabled) {
    for (uint32_t i = 0; i < enabled->enabledExtensionCount; ++i)
      names.insert(enabled->ppEnabledExtensionNames[i]);
  } else {
    for (const auto &extension : device.enumerateDeviceExtensionProperties())
      names.insert(extension.extensionName.data());
  }
  std::vector<const Extension *> usable;
  for (const Extension &extension : getExtensions())
    if (apiVersion >= extension.coreVersion ||
        names.contains(extension.vulkanName))
      usable.push_back(&extension);
  return usable;
}

void vulkan::describeFeatures(const vk::raii::PhysicalDevice &device,
                              uint32_t apiVersion,
                              const VkDeviceCreateInfo *enabled,
                              TargetDescription &target) {
  auto extensions = getUsableExtensions(device, apiVersion, enabled);
  // Take the features from the application's chain, or else ask the device.
  FeatureChain chain;
  if (enabled) {
    chain.getHead()->pNext = const_cast<void *>(enabled->pNext);
    if (enabled->pEnabledFeatures)
      chain.getHead()->features = *enabled->pEnabledFeatures;
  } else {
    for (const Extension *extension : extensions)
      for (const Capability &capability : extension->capabilities)
        for (const Feature &feature : capability.features)
          if (feature.own.type != kMatrixFeaturesType)
            chain.getOrAdd(feature.own.type);
    device.getDispatcher()->vkGetPhysicalDeviceFeatures2(*device,
                                                         chain.getHead());
  }

  // A device with the extension for cooperative matrices must have their
  // feature. It was not asked above, because a validation layer that predates
  // the extension reports the structure as an error.
  auto hasFeature = [&](const Feature &feature) {
    return (!enabled && feature.own.type == kMatrixFeaturesType) ||
           isOn(feature.own, chain.getHead()) ||
           isOn(feature.adopted, chain.getHead());
  };
  target.capabilities.clear();
  target.extensions.clear();
  for (const Extension *extension : extensions) {
    for (const Capability &capability : extension->capabilities)
      if (capability.floatMode
              ? hasFloatMode(device, *capability.floatMode, target)
              : std::ranges::all_of(capability.features, hasFeature))
        target.capabilities.emplace_back(capability.name);
    if (extension->spirvName)
      target.extensions.emplace_back(extension->spirvName);
  }
  std::erase(target.capabilities, kExecutableInfo);

  using Subgroups = vk::PhysicalDeviceSubgroupProperties;
  auto subgroups =
      device.getProperties2<vk::PhysicalDeviceProperties2, Subgroups>()
          .get<Subgroups>();
  // For a target with both i64 and subgroup reductions, the compiler may emit a
  // reduction of i64. If the device cannot run that, hide the reductions.
  bool hasExtendedTypes = std::erase(target.capabilities, kExtendedTypes) != 0;
  if (!hasExtendedTypes && target.hasCapability("Int64"))
    subgroups.supportedOperations &=
        ~(SubgroupFeature::eArithmetic | SubgroupFeature::eClustered);
  for (auto [name, feature] : kSubgroupCapabilities)
    if (subgroups.supportedOperations & feature)
      target.capabilities.emplace_back(name);
}

std::vector<const char *> vulkan::enableFeatures(FeatureNames needed,
                                                 uint32_t apiVersion,
                                                 FeatureChain &chain) {
  // No kernel can declare that it needs the extended types. Every Vulkan 1.2
  // device has them, so there they are always enabled. On an older one, they
  // are enabled if a kernel might reduce i64.
  if (apiVersion >= VK_API_VERSION_1_2 ||
      (needed.contains("Int64") &&
       (needed.contains("GroupNonUniformArithmetic") ||
        needed.contains("GroupNonUniformClustered"))))
    needed.insert(kExtendedTypes);
  auto enable = [&](const Field &field) {
    const VkBool32 on = VK_TRUE;
    memcpy(chain.getOrAdd(field.type) + field.offset, &on, sizeof(on));
  };
  std::vector<const char *> names;
  for (const Extension &extension : getExtensions()) {
    bool isNeeded = extension.spirvName && needed.contains(extension.spirvName);
    for (const Capability &capability : extension.capabilities) {
      if (!needed.contains(capability.name))
        continue;
      isNeeded = true;
      for (const Feature &feature : capability.features)
        enable(feature.own);
    }
    if (isNeeded && apiVersion < extension.coreVersion)
      names.push_back(extension.vulkanName);
  }
  return names;
}
