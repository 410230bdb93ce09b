//===- PortableTargets.cpp - The targets of vulkan-portable ---------------===//
//
// A fast kernel is written for one subgroup size and one shape of cooperative
// matrix, and devices differ in both. So no one target suits them all, but a
// few do, one for each family.
//
// A kernel declares only the features that it uses, so a target may list one
// that some of its devices lack: those lose the variant only for programs that
// need the feature. But what the compiler uses whenever it is offered must be
// common to the whole family. That holds for the limits and the float modes.
// For example, no target has `DenormPreserve`, which NVIDIA lacks for f32.
//
//===----------------------------------------------------------------------===//

#include "Bundle/PortableTargets.h"
#include "Support/Error.h"

#include <algorithm>

using namespace mlir::tospirv;

/// The least that a desktop driver offers. NVIDIA's has 48 KiB and Mesa's
/// 64 KiB, but AMD's and Intel's own drivers have only this much, as does
/// lavapipe.
constexpr uint32_t kWorkgroupMemory = 32768;
/// The least among the families, which is that of Debian 12's lavapipe.
constexpr uint32_t kStorageBuffers = 32;
/// Intel's own driver allows four bytes less than 1 GiB in a binding.
constexpr uint32_t kIntelBufferRange = (1U << 30) - 4;
/// A subgroup is one hardware thread on Intel, and the smallest GPUs have 36 of
/// those for a workgroup.
constexpr uint32_t kIntelSubgroups = 32;

std::map<std::string, double> mlir::tospirv::getIntelCosts() {
  // A subgroup has 128 registers of 8 words, or of 16 from Xe2 on. That gives a
  // lane 64 or 128 words, where other GPUs allow 256. This many admits a tile
  // of 4 x 8 sums, but not one of 8 x 8.
  constexpr double kRegisters = 80;
  constexpr double kLineBytes = 64;
  return {{"registers", kRegisters}, {"line_bytes", kLineBytes}};
}

static TargetDescription named(TargetDescription target, const char *suffix) {
  target.name = concat(kPortablePreset, "-", suffix);
  return target;
}

static TargetDescription with(TargetDescription target,
                              std::initializer_list<const char *> names) {
  target.capabilities.insert(target.capabilities.end(), names.begin(),
                             names.end());
  return target;
}

static TargetDescription withMatrices(TargetDescription target,
                                      std::array<uint32_t, 3> f16,
                                      std::array<uint32_t, 3> i8) {
  target.matrices = {{FactorType::F16, f16}, {FactorType::I8, i8}};
  target.extensions.emplace_back("SPV_KHR_cooperative_matrix");
  return with(std::move(target), {"CooperativeMatrixKHR"});
}

/// Returns what all families have, for subgroups of `least` to `most` lanes.
static TargetDescription getCommon(uint32_t least, uint32_t most) {
  TargetDescription target;
  target.spirvVersion = {1, 6};
  target.extensions.insert(
      target.extensions.end(),
      {"SPV_KHR_16bit_storage", "SPV_KHR_8bit_storage",
       "SPV_KHR_variable_pointers", "SPV_KHR_float_controls",
       "SPV_KHR_vulkan_memory_model", "SPV_KHR_integer_dot_product"});
  target.limits.workgroupSize = {1024, 1024, 64};
  target.limits.workgroupInvocations = 1024;
  target.limits.workgroupMemory = kWorkgroupMemory;
  target.limits.storageBuffers = kStorageBuffers;
  target.subgroupSizeRange = {least, most};
  target.quirks.maxLoopIterations = 0;
  // clang-format off
  return with(std::move(target), {
      "Int8", "Int16", "StorageBuffer8BitAccess", "StorageBuffer16BitAccess",
      "VariablePointersStorageBuffer", "VariablePointers",
      "SignedZeroInfNanPreserve", "RoundingModeRTE",
      "VulkanMemoryModel", "VulkanMemoryModelDeviceScope",
      "DotProduct", "DotProductInputAll", "DotProductInput4x8Bit",
      "DotProductInput4x8BitPacked",
      "GroupNonUniformVote", "GroupNonUniformArithmetic",
      "GroupNonUniformBallot", "GroupNonUniformShuffle",
      "GroupNonUniformShuffleRelative", "GroupNonUniformQuad"});
  // clang-format on
}

/// NVIDIA and AMD. Their older GPUs store f16, but do not compute in it.
static TargetDescription getNVIDIAOrAMD(uint32_t subgroupSize) {
  TargetDescription target =
      with(getCommon(subgroupSize, subgroupSize),
           {"Int64", "Int64Atomics", "Float64", "GroupNonUniformClustered"});
  target.limits.storageBufferRange = UINT32_MAX;
  return target;
}

/// Several generations of Intel's GPUs have no 64-bit types.
static TargetDescription getIntel() {
  TargetDescription target =
      with(getCommon(16, 32), {"Float16", "GroupNonUniformClustered"});
  target.limits.storageBufferRange = kIntelBufferRange;
  target.limits.workgroupSubgroups = kIntelSubgroups;
  target.costs = getIntelCosts();
  return target;
}

static TargetDescription getLavapipe(bool isOld) {
  TargetDescription target =
      with(getCommon(8, 8), {"Float16", "Int64", "Int64Atomics", "Float64",
                             "AtomicFloat32AddEXT"});
  target.extensions.emplace_back("SPV_EXT_shader_atomic_float_add");
  target.deviceKind = DeviceKind::CPU;
  target.subgroupSize = 8;
  if (isOld)
    target.quirks = {.fastUniformLoads = false};
  return target;
}

const std::vector<TargetDescription> &mlir::tospirv::getPortableTargets() {
  static const std::vector<TargetDescription> targets = [] {
    TargetDescription recent = with(getNVIDIAOrAMD(32), {"Float16"});
    return std::vector{
        named(withMatrices(recent, {16, 16, 16}, {16, 16, 32}),
              "32-matrices-k32"),
        named(withMatrices(recent, {16, 16, 16}, {16, 16, 16}), "32-matrices"),
        named(recent, "32-f16"),
        named(getNVIDIAOrAMD(32), "32"),
        named(getNVIDIAOrAMD(64), "64"),
        named(withMatrices(getIntel(), {8, 16, 16}, {8, 16, 32}),
              "16-matrices"),
        named(getIntel(), "16"),
        named(getLavapipe(/*isOld=*/false), "cpu"),
        named(getLavapipe(/*isOld=*/true), "old-cpu"),
        named(TargetDescription(), "any")};
  }();
  return targets;
}

const TargetDescription *
mlir::tospirv::lookupPortableTarget(std::string_view name) {
  const std::vector<TargetDescription> &targets = getPortableTargets();
  auto found = std::ranges::find(targets, name, &TargetDescription::name);
  return found == targets.end() ? nullptr : &*found;
}
