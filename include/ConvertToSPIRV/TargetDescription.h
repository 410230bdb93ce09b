//===- TargetDescription.h - What a device can do ---------------*- C++ -*-===//
//
// A target is data: docs/targets.md describes each field.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_TARGETDESCRIPTION_H
#define CONVERTTOSPIRV_TARGETDESCRIPTION_H

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <string>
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
  /// The most subgroups in a workgroup whose kernel requires a subgroup size,
  /// or 0 if only `workgroupInvocations` limits them.
  uint32_t workgroupSubgroups = 0;
  uint32_t workgroupMemory = 16384;
  uint32_t pushConstantBytes = 128;
  uint32_t storageBuffers = 4;
  uint32_t storageBufferRange = 1U << 27;

  bool operator==(const TargetLimits &) const = default;
};

/// Behaviour of a driver that Vulkan has no query for.
struct TargetQuirks {
  /// The iterations, summed over all loops of an invocation, after which the
  /// driver silently leaves loops; 0 if it never does.
  uint32_t maxLoopIterations = 65535;
  /// Whether a load is cheaper when a whole subgroup has the same address.
  bool fastUniformLoads = true;

  bool operator==(const TargetQuirks &) const = default;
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
  /// 0 unless every compute pipeline gets this size. Beside a range, it is the
  /// size of those kernels that do not choose one.
  uint32_t subgroupSize = 0;
  /// The least and the greatest subgroup size that a pipeline can require, or
  /// zeros if it cannot choose.
  std::array<uint32_t, 2> subgroupSizeRange = {};
  /// How many cores run workgroups, such as AMD's compute units or NVIDIA's
  /// multiprocessors; 0 if that is unknown.
  uint32_t computeUnits = 0;
  std::vector<MatrixShape> matrices;
  TargetQuirks quirks;
  /// Constants of the cost model, by name. Each replaces the default for this
  /// kind of device. They affect only speed.
  std::map<std::string, double> costs;

  bool operator==(const TargetDescription &) const = default;
  bool hasCapability(std::string_view capability) const;
  bool hasExtension(std::string_view extension) const;

  /// Returns the subgroup sizes that a kernel can rely on, in ascending order.
  std::vector<uint32_t> getSubgroupSizes() const;
  /// Returns the one of those for a kernel that has no preference, or 0 if
  /// there are none.
  uint32_t getDefaultSubgroupSize() const;
  /// Whether a workgroup of `invocations` can consist of full subgroups of
  /// `size`.
  bool allowsSubgroups(uint64_t size, uint64_t invocations) const;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_TARGETDESCRIPTION_H
