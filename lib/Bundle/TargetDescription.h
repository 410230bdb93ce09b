//===- TargetDescription.h - What a device can do ---------------*- C++ -*-===//
//
// A target is data: docs/targets.md describes each field.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_BUNDLE_TARGETDESCRIPTION_H
#define CONVERTTOSPIRV_LIB_BUNDLE_TARGETDESCRIPTION_H

#include "Support/Result.h"

#include <array>
#include <compare>
#include <cstdint>
#include <string_view>
#include <vector>

namespace mlir::tospirv {

struct SPIRVVersion {
  unsigned majorNumber = 1;
  unsigned minorNumber = 3;

  auto operator<=>(const SPIRVVersion &) const = default;
  /// Returns, for example, "1.3".
  std::string str() const;
};

enum class DeviceKind : uint8_t { CPU, GPU };

/// The defaults are what every Vulkan 1.1 device guarantees.
struct TargetLimits {
  std::array<uint32_t, 3> workgroupCount = {65535, 65535, 65535};
  std::array<uint32_t, 3> workgroupSize = {128, 128, 64};
  uint32_t workgroupInvocations = 128;
  uint32_t workgroupMemory = 16384;
  uint32_t pushConstantBytes = 128;
  uint32_t storageBuffers = 4;
  uint32_t storageBufferRange = 1U << 27;
};

/// Behaviour of a driver that Vulkan has no query for.
struct TargetQuirks {
  /// The iterations, summed over all loops of an invocation, after which the
  /// driver silently leaves loops; 0 if it never does.
  uint32_t maxLoopIterations = 65535;
  /// Whether a load is cheaper when a whole subgroup has the same address.
  bool fastUniformLoads = true;
};

/// The factors of a product: f16 is summed in f32, and signed i8 in i32.
enum class FactorType : uint8_t { F16, I8 };

/// Cooperative matrices that a subgroup can multiply.
struct MatrixShape {
  FactorType type = FactorType::F16;
  /// M, N and K.
  std::array<uint32_t, 3> size = {};

  bool operator==(const MatrixShape &) const = default;
};

/// A default-constructed description is the preset `vulkan-minimal`.
struct TargetDescription {
  std::string name = "vulkan-minimal";
  std::string backend = "vulkan";
  SPIRVVersion spirvVersion;
  std::vector<std::string> capabilities = {"Shader", "GroupNonUniform"};
  std::vector<std::string> extensions = {
      "SPV_KHR_storage_buffer_storage_class"};
  DeviceKind deviceKind = DeviceKind::GPU;
  TargetLimits limits;
  /// 0 unless every compute pipeline gets this size.
  uint32_t subgroupSize = 0;
  std::vector<MatrixShape> matrices;
  TargetQuirks quirks;

  bool hasCapability(std::string_view capability) const;
  bool hasExtension(std::string_view extension) const;
};

/// Checks that the limits are large enough to compile for.
Result<> verifyTarget(const TargetDescription &target);

/// Parses and verifies a target. Missing fields are as in `defaults`.
Result<TargetDescription> parseTarget(std::string_view json,
                                      const TargetDescription &defaults = {});
std::string printTarget(const TargetDescription &target);

/// Returns the preset of that name, or else the target in that JSON file, whose
/// missing fields are as in the preset for its back end. A missing name is
/// the file's, without its suffix.
Result<TargetDescription> lookupTarget(
    const std::string &presetOrFile,
    const std::vector<TargetDescription> &presets = {TargetDescription()});

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_BUNDLE_TARGETDESCRIPTION_H
