//===- MatrixExtension.h - VK_KHR_cooperative_matrix ------------*- C++ -*-===//
//
// Debian 12's Vulkan headers are older than this extension, so the few parts of
// it that the runtime needs are declared here, from the specification.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_MATRIXEXTENSION_H
#define CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_MATRIXEXTENSION_H

#include "Bundle/TargetDescription.h"
#include "Runtime/Vulkan/Vulkan.h"

namespace mlir::tospirv::vulkan {

constexpr const char *kMatrixCapability = "CooperativeMatrixKHR";
/// The `sType` of `VkPhysicalDeviceCooperativeMatrixFeaturesKHR`, whose first
/// feature is `cooperativeMatrix`.
constexpr auto kMatrixFeaturesType = VkStructureType(1000506000);

/// Returns the shapes of cooperative matrices that `device` offers and that the
/// compiler can use for `target`, the rest of its description.
std::vector<MatrixShape> listMatrixShapes(const vk::raii::Instance &instance,
                                          VkPhysicalDevice device,
                                          const TargetDescription &target);

} // namespace mlir::tospirv::vulkan

#endif // CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_MATRIXEXTENSION_H
