//===- TargetDescription.cpp - What a device can do -----------------------===//

#include "Bundle/TargetDescription.h"
#include "Support/Error.h"
#include "Support/Files.h"

#include <algorithm>
#include <bit>
#include <cmath>

using namespace mlir::tospirv;

constexpr size_t kMaxTargetFileSize = size_t(1) << 20;
/// The default name of a target that is given as text, and so has no file's.
constexpr const char *kUnnamedTarget = "custom";
constexpr uint32_t kMaxSubgroupSize = 128;
constexpr uint32_t kMaxMatrixSize = 256;
/// A subgroup's lanes share its registers, so the smaller it is, the more each
/// has. But below this size, Intel's GPUs leave issue slots unused. The nearest
/// size that AMD's RDNA has, 32, is the width of its SIMD units.
constexpr uint32_t kPreferredSubgroupSize = 16;

std::string SPIRVVersion::str() const {
  return concat(majorNumber, ".", minorNumber);
}

bool TargetDescription::hasCapability(std::string_view capability) const {
  return std::ranges::find(capabilities, capability) != capabilities.end();
}

bool TargetDescription::hasExtension(std::string_view extension) const {
  return std::ranges::find(extensions, extension) != extensions.end();
}

std::vector<uint32_t> TargetDescription::getSubgroupSizes() const {
  auto [least, most] = subgroupSizeRange;
  if (most == 0)
    least = most = subgroupSize;
  std::vector<uint32_t> sizes;
  for (uint32_t size = least; size != 0 && size <= most; size *= 2)
    sizes.push_back(size);
  return sizes;
}

uint32_t TargetDescription::getDefaultSubgroupSize() const {
  auto [least, most] = subgroupSizeRange;
  return subgroupSize != 0 ? subgroupSize
                           : std::clamp(kPreferredSubgroupSize, least, most);
}

bool TargetDescription::allowsSubgroups(uint64_t size,
                                        uint64_t invocations) const {
  return std::ranges::count(getSubgroupSizes(), size) != 0 &&
         invocations % size == 0 &&
         (limits.workgroupSubgroups == 0 ||
          invocations / size <= limits.workgroupSubgroups);
}

static void verifySubgroupSizes(const TargetDescription &target) {
  auto isValid = [](uint32_t size) {
    return size <= kMaxSubgroupSize && std::has_single_bit(size);
  };
  uint32_t size = target.subgroupSize;
  if (size != 0 && !isValid(size))
    fail("subgroup_size must be 0 or a power of two up to ", kMaxSubgroupSize);
  auto [least, most] = target.subgroupSizeRange;
  if (least == 0 && most == 0)
    return;
  if (!isValid(least) || !isValid(most) || least > most)
    fail("subgroup_size_range must be the least and the greatest size, both "
         "powers of two up to ",
         kMaxSubgroupSize);
  if (size != 0 && (size < least || size > most))
    fail("subgroup_size must be 0 or within subgroup_size_range");
}

Result<> mlir::tospirv::verifyTarget(const TargetDescription &target) {
  return capture([&] {
    auto check = [&](const char *name, uint32_t value, uint32_t least) {
      if (value < least)
        fail("limits.", name, " has ", value, ", but must be at least ", least);
    };
    const TargetLimits &limits = target.limits;
    const TargetLimits least;
    for (size_t i = 0; i < 3; ++i) {
      check("workgroup_count", limits.workgroupCount[i],
            least.workgroupCount[i]);
      check("workgroup_size", limits.workgroupSize[i], least.workgroupSize[i]);
    }
    check("workgroup_invocations", limits.workgroupInvocations,
          least.workgroupInvocations);
    check("workgroup_memory", limits.workgroupMemory, least.workgroupMemory);
    check("push_constant_bytes", limits.pushConstantBytes,
          least.pushConstantBytes);
    check("storage_buffers", limits.storageBuffers, least.storageBuffers);
    // A smaller range is allowed, so that small programs can reach it in tests.
    check("storage_buffer_range", limits.storageBufferRange, 1024);
    verifySubgroupSizes(target);
    for (const auto &[name, cost] : target.costs)
      if (!std::isfinite(cost) || cost < 0)
        fail("costs.", name, " must not be negative");
    for (const MatrixShape &shape : target.matrices) {
      const char *type = shape.type == FactorType::F16 ? "Float16" : "Int8";
      for (const char *needed :
           {"CooperativeMatrixKHR", "VulkanMemoryModel", type})
        if (!target.hasCapability(needed))
          fail("these matrices need the capability ", needed);
      if (target.spirvVersion < SPIRVVersion{1, 6})
        fail("matrices need SPIR-V 1.6");
      for (uint32_t size : shape.size)
        if (size > kMaxMatrixSize || !std::has_single_bit(size))
          fail("the sizes of matrices must be powers of two up to ",
               kMaxMatrixSize);
    }
    if (!target.hasCapability("Shader"))
      fail("capabilities must include Shader");
    return std::monostate();
  });
}

bool mlir::tospirv::isTargetText(std::string_view target) {
  // JSON may start with white space, and with a byte order mark.
  size_t start = target.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
  return start != std::string_view::npos && target[start] == '{' &&
         !target.ends_with(".json");
}

Result<TargetDescription>
mlir::tospirv::lookupTarget(const std::string &presetOrFile,
                            const std::vector<TargetDescription> &presets) {
  for (const TargetDescription &preset : presets)
    if (preset.name == presetOrFile)
      return preset;

  auto parse = [&](const std::string &json, const std::string &name) {
    auto preset = std::ranges::find(presets, unwrap(parseTarget(json)).backend,
                                    &TargetDescription::backend);
    TargetDescription defaults =
        preset == presets.end() ? TargetDescription() : *preset;
    defaults.name = name;
    return unwrap(parseTarget(json, defaults));
  };
  return capture([&] {
    if (isTargetText(presetOrFile))
      return withContext("the target's JSON",
                         [&] { return parse(presetOrFile, kUnnamedTarget); });
    if (!presetOrFile.ends_with(".json") &&
        !std::filesystem::exists(toPath(presetOrFile)))
      fail("unknown target '", presetOrFile, "'; give a JSON file or one of ",
           "the presets: ",
           join(presets, ", ", [](const auto &preset) { return preset.name; }));
    std::string json = readFile(toPath(presetOrFile), kMaxTargetFileSize);
    return withContext(presetOrFile, [&] {
      return parse(json, toUTF8(toPath(presetOrFile).stem()));
    });
  });
}
