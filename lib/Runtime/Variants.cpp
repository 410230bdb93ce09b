//===- Variants.cpp - Which variant of a bundle a device runs -------------===//

#include "Runtime/Variants.h"
#include "Runtime/Vulkan/MatrixExtension.h"
#include "Support/Error.h"

#include <algorithm>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

static void checkKernel(const bundle::Kernel &kernel,
                        const TargetDescription &device) {
  auto lacks = [&](const auto &...what) {
    fail("kernel '", kernel.name, "' needs ", what...);
  };
  auto checkLimit = [&](uint64_t needed, uint32_t limit, const char *what) {
    if (needed > limit)
      lacks(needed, " ", what, ", and the device allows ", limit);
  };
  if (kernel.spirvVersion > device.spirvVersion)
    lacks("SPIR-V ", kernel.spirvVersion.str());
  for (const std::string &capability : kernel.capabilities)
    if (!device.hasCapability(capability))
      lacks("the capability ", capability);
  for (const std::string &extension : kernel.extensions)
    if (!device.hasExtension(extension))
      lacks("the extension ", extension);
  if (kernel.subgroupSize != 0 &&
      std::ranges::count(device.getSubgroupSizes(), kernel.subgroupSize) == 0)
    lacks("a fixed subgroup size of ", kernel.subgroupSize);

  const TargetLimits &limits = device.limits;
  uint64_t invocations = 1;
  for (size_t i = 0; i < 3; ++i) {
    checkLimit(kernel.workgroupSize[i], limits.workgroupSize[i],
               "invocations along one axis of a workgroup");
    invocations *= kernel.workgroupSize[i];
  }
  checkLimit(invocations, limits.workgroupInvocations,
             "invocations in a workgroup");
  if (kernel.subgroupSize != 0 && limits.workgroupSubgroups != 0)
    checkLimit((invocations + kernel.subgroupSize - 1) / kernel.subgroupSize,
               limits.workgroupSubgroups, "subgroups in a workgroup");
  checkLimit(kernel.workgroupMemory, limits.workgroupMemory,
             "bytes of workgroup memory");
  checkLimit(kernel.getBindingCount(), limits.storageBuffers, "bindings");
  checkLimit(kernel.getPushConstantBytes(), limits.pushConstantBytes,
             "bytes of push constants");
}

static void checkMatrices(const std::vector<MatrixShape> &shapes,
                          const TargetDescription &device) {
  for (const MatrixShape &shape : shapes)
    if (std::ranges::count(device.matrices, shape) == 0)
      fail("it is for cooperative matrices of ", shape.size[0], "x",
           shape.size[1], "x", shape.size[2], ", which the device lacks");
}

/// Fails, with the reason, unless `device` can run `variant`.
static void checkVariant(const bundle::Variant &variant,
                         const TargetDescription &device) {
  for (const bundle::Kernel &kernel : variant.kernels)
    if (!kernel.language.empty())
      fail("its kernels are in ", kernel.language,
           ", and this runtime runs only SPIR-V");
  // A driver that cuts long loops short does so silently. Only a variant
  // compiled for that limit, or for a lower one, keeps its loops below it.
  uint32_t actual = device.quirks.maxLoopIterations;
  uint32_t assumed = variant.target.quirks.maxLoopIterations;
  if (actual != 0 && (assumed == 0 || assumed > actual))
    fail("it allows longer loops than the ", actual,
         " iterations after which this driver stops them");
  for (const bundle::Kernel &kernel : variant.kernels) {
    if (std::ranges::count(kernel.capabilities, vulkan::kMatrixCapability) != 0)
      checkMatrices(kernel.matrices.empty() ? variant.target.matrices
                                            : kernel.matrices,
                    device);
    checkKernel(kernel, device);
  }
}

/// Whether the device has the limits that only large arrays reach. If not, the
/// variant still works on small arrays, and a launch that exceeds a limit
/// fails.
static bool servesLargeArrays(const TargetLimits &assumed,
                              const TargetLimits &actual) {
  return assumed.storageBufferRange <= actual.storageBufferRange &&
         std::ranges::equal(assumed.workgroupCount, actual.workgroupCount,
                            std::less_equal());
}

/// Returns the ways in which a variant for `target` suits `device` badly even
/// if it can run there, worst first. An Intel GPU, for example, can run the
/// subgroups of 32 that were meant for NVIDIA, but has too few registers for
/// such kernels.
static std::array<bool, 3> getDrawbacks(const TargetDescription &target,
                                        const TargetDescription &device) {
  uint32_t assumed = target.getDefaultSubgroupSize();
  uint32_t actual = device.getDefaultSubgroupSize();
  return {!servesLargeArrays(target.limits, device.limits),
          target.deviceKind != device.deviceKind,
          assumed != 0 && actual != 0 && assumed != actual};
}

size_t runtime::chooseVariant(const bundle::Manifest &manifest,
                              const TargetDescription &device) {
  std::string reasons;
  std::optional<std::pair<std::array<bool, 3>, size_t>> best;
  for (size_t i = 0; i < manifest.variants.size(); ++i) {
    const bundle::Variant &variant = manifest.variants[i];
    try {
      checkVariant(variant, device);
      std::pair rank(getDrawbacks(variant.target, device), i);
      best = std::min(best.value_or(rank), rank);
    } catch (const std::runtime_error &error) {
      reasons += concat("\n  '", variant.target.name, "': ", error.what());
    }
  }
  if (best)
    return best->second;
  fail("the device '", device.name, "' can run no target of this bundle; ",
       "compile for the target that `tospirv-run --dump-target` prints",
       reasons);
}

vulkan::FeatureNames
runtime::getNeededFeatures(const bundle::Variant &variant) {
  vulkan::FeatureNames names;
  for (const bundle::Kernel &kernel : variant.kernels) {
    names.insert(kernel.capabilities.begin(), kernel.capabilities.end());
    names.insert(kernel.extensions.begin(), kernel.extensions.end());
    if (kernel.subgroupSize != 0)
      names.insert(vulkan::kFullSubgroups);
  }
  return names;
}
