//===- Features.h - SPIR-V capabilities in Vulkan's terms -------*- C++ -*-===//
//
// Maps between the capabilities that targets and kernels name, and the features
// and extensions of a device.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_FEATURES_H
#define CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_FEATURES_H

#include "Bundle/TargetDescription.h"
#include "Runtime/Vulkan/Vulkan.h"

#include <map>
#include <set>

namespace mlir::tospirv::runtime {

/// The names of SPIR-V capabilities and extensions.
using Requirements = std::set<std::string>;

/// Stands among those for a feature that SPIR-V has no name for: subgroups in
/// which every lane is active.
constexpr const char *kFullSubgroups = "FullSubgroups";

/// Sets the capabilities and extensions of `target` to those that `device`
/// offers or, if `enabled` is given, to those that it turns on.
void describeFeatures(const vk::raii::PhysicalDevice &device,
                      uint32_t apiVersion, const VkDeviceCreateInfo *enabled,
                      TargetDescription &target);

/// A `VkPhysicalDeviceFeatures2` and the feature structures linked to it.
class FeatureChain {
public:
  FeatureChain() = default;
  FeatureChain(const FeatureChain &) = delete;
  FeatureChain &operator=(const FeatureChain &) = delete;

  VkPhysicalDeviceFeatures2 *getHead() { return &head; }
  /// Returns the structure of that type, after linking a zeroed one if needed.
  std::byte *getOrAdd(VkStructureType type);

private:
  /// As large as any structure that is linked.
  struct Structure {
    VkBaseOutStructure header;
    std::array<VkBool32, 16> features;
  };

  VkPhysicalDeviceFeatures2 head = vk::PhysicalDeviceFeatures2();
  std::map<VkStructureType, Structure> structures;
};

/// Turns on in `chain` the features that `requirements` need, and returns the
/// Vulkan extensions that they need.
std::vector<const char *> enableFeatures(Requirements requirements,
                                         uint32_t apiVersion,
                                         FeatureChain &chain);

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_FEATURES_H
