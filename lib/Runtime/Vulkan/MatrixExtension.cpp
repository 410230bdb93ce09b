//===- MatrixExtension.cpp - VK_KHR_cooperative_matrix --------------------===//

#include "Runtime/Vulkan/MatrixExtension.h"

using namespace mlir::tospirv;

namespace {
/// Values of `VkComponentTypeKHR`.
constexpr uint32_t kFloat16 = 0, kFloat32 = 1, kSigned8 = 3, kSigned32 = 5;
/// `VK_SCOPE_SUBGROUP_KHR`.
constexpr uint32_t kSubgroupScope = 3;

/// `VkCooperativeMatrixPropertiesKHR`.
struct MatrixProperties {
  uint32_t structureType = 1000506001;
  void *next = nullptr;
  std::array<uint32_t, 3> size = {};
  /// The element types of the two factors, the accumulator and the result.
  std::array<uint32_t, 4> types = {};
  VkBool32 saturates = VK_FALSE;
  uint32_t scope = 0;
};
using ListProperties = VkResult(VKAPI_PTR *)(VkPhysicalDevice, uint32_t *,
                                             MatrixProperties *);
} // namespace

std::vector<MatrixShape>
vulkan::listMatrixShapes(const vk::raii::Instance &instance,
                         VkPhysicalDevice device,
                         const TargetDescription &target) {
  if (!target.hasCapability(kMatrixCapability) ||
      target.spirvVersion < SPIRVVersion{1, 6})
    return {};
  auto list = reinterpret_cast<ListProperties>(instance.getProcAddr(
      "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR"));
  uint32_t count = 0;
  if (!list || list(device, &count, nullptr) != VK_SUCCESS)
    return {};
  std::vector<MatrixProperties> all(count);
  if (list(device, &count, all.data()) != VK_SUCCESS)
    return {};

  // One shape that `verifyTarget` refuses would make the whole target invalid,
  // so each is tried on a copy first.
  TargetDescription trial = target;
  std::vector<MatrixShape> shapes;
  for (const MatrixProperties &each : all) {
    bool isFloat =
        each.types == std::array{kFloat16, kFloat16, kFloat32, kFloat32};
    bool isInteger =
        each.types == std::array{kSigned8, kSigned8, kSigned32, kSigned32};
    trial.matrices = {{isFloat ? FactorType::F16 : FactorType::I8, each.size}};
    if ((isFloat || isInteger) && !each.saturates &&
        each.scope == kSubgroupScope && verifyTarget(trial))
      shapes.push_back(trial.matrices.front());
  }
  return shapes;
}
