//===- Features.h - SPIR-V capabilities in Vulkan's terms -------*- C++ -*-===//
//
// A kernel says what it needs as SPIR-V capabilities and extensions, such as
// `Int64`. A device says what it has as Vulkan features and extensions, such as
// `shaderInt64`. This translates both ways: to describe a device as a target,
// and to open it with what a bundle needs.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_FEATURES_H
#define CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_FEATURES_H

#include "Bundle/TargetDescription.h"
#include "Runtime/Vulkan/Vulkan.h"

#include <map>
#include <set>

namespace mlir::tospirv::vulkan {

/// What a device must be opened with, in SPIR-V's terms: names of capabilities
/// and of extensions, and perhaps the two below.
using FeatureNames = std::set<std::string>;

/// A name of our own for Vulkan's `computeFullSubgroups`, which has none in
/// SPIR-V. It lets a pipeline demand that every lane of a subgroup is active.
constexpr const char *kFullSubgroups = "FullSubgroups";
/// The same for `subgroupSizeControl`, which lets a pipeline require a size.
constexpr const char *kSubgroupSizeControl = "SubgroupSizeControl";

/// A name of our own for `pipelineExecutableInfo`, with which a driver tells
/// what it has made of a kernel. No kernel needs it, so no target lists it.
constexpr const char *kExecutableInfo = "ExecutableInfo";

/// Sets the capabilities and extensions of `target` to those that `device`
/// offers. For a device that the application has opened, `enabled` is what it
/// was created with, and only what that turns on counts. The capabilities may
/// include `kFullSubgroups` and `kSubgroupSizeControl`, which the caller must
/// take out.
void describeFeatures(const vk::raii::PhysicalDevice &device,
                      uint32_t apiVersion, const VkDeviceCreateInfo *enabled,
                      TargetDescription &target);

/// A `VkPhysicalDeviceFeatures2`, and the structures on its `pNext` chain.
/// Which of those are needed is known only at run time, so they are untyped.
class FeatureChain {
public:
  FeatureChain() = default;
  FeatureChain(const FeatureChain &) = delete;
  FeatureChain &operator=(const FeatureChain &) = delete;

  VkPhysicalDeviceFeatures2 *getHead() { return &head; }
  /// Returns the structure of that type, after linking a zeroed one if needed.
  std::byte *getOrAdd(VkStructureType type);

private:
  /// Room for any structure that Features.cpp names. Each is a header followed
  /// only by `VkBool32`s.
  struct Structure {
    VkBaseOutStructure header;
    std::array<VkBool32, 16> features;
  };

  VkPhysicalDeviceFeatures2 head = vk::PhysicalDeviceFeatures2();
  std::map<VkStructureType, Structure> structures;
};

/// Turns on the `needed` features in `chain`, and returns the Vulkan extensions
/// to enable with them.
std::vector<const char *>
enableFeatures(FeatureNames needed, uint32_t apiVersion, FeatureChain &chain);

} // namespace mlir::tospirv::vulkan

#endif // CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_FEATURES_H
