//===- Matrices.h - A device's cooperative matrices -------------*- C++ -*-===//
//
// Debian 12's headers are older than VK_KHR_cooperative_matrix, so what is
// needed of it is declared here, from the specification.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_MATRICES_H
#define CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_MATRICES_H

#include "Bundle/TargetDescription.h"
#include "Runtime/Vulkan/Vulkan.h"

namespace mlir::tospirv::runtime {

constexpr const char *kMatrixCapability = "CooperativeMatrixKHR";
/// The structure whose first feature is `cooperativeMatrix`.
constexpr auto kMatrixFeaturesType = VkStructureType(1000506000);

/// Returns the matrices of `device` that kernels for `target` can use.
std::vector<MatrixShape> listMatrices(const vk::raii::Instance &instance,
                                      VkPhysicalDevice device,
                                      const TargetDescription &target);

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_MATRICES_H
