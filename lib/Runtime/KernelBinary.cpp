//===- KernelBinary.cpp - Checks on a kernel's SPIR-V ---------------------===//

#include "Runtime/KernelBinary.h"
#include "Support/Checksum.h"
#include "Support/Error.h"
#include "Support/Files.h"

#include <cstring>

using namespace mlir::tospirv;

// From the SPIR-V specification.
constexpr uint32_t kMagicNumber = 0x07230203;
constexpr size_t kHeaderWords = 5;
constexpr uint32_t kOpEntryPoint = 15;
constexpr uint32_t kOpFunctionEnd = 56;
constexpr uint32_t kOpDecorate = 71;
constexpr uint32_t kOpLoopMerge = 246;
constexpr uint32_t kExecutionModelGLCompute = 5;
constexpr uint32_t kDecorationBuiltIn = 11;
constexpr uint32_t kDecorationBinding = 33;
constexpr uint32_t kBuiltInNumWorkgroups = 24;

static std::string_view getLiteralString(std::span<const uint32_t> words) {
  const char *text = reinterpret_cast<const char *>(words.data());
  return {text, strnlen(text, words.size_bytes())};
}

runtime::KernelBinary runtime::decodeKernel(const bundle::Kernel &kernel,
                                            const std::string &bytes) {
  uint32_t checksum = Checksum().add(asBytes(bytes)).get();
  if (kernel.checksum.value_or(checksum) != checksum)
    fail("it is damaged: its checksum is not the manifest's");
  std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
  if (words.size() < kHeaderWords || bytes.size() % sizeof(uint32_t) != 0)
    fail("it is not a SPIR-V binary");
  memcpy(words.data(), bytes.data(), bytes.size());
  if (words[0] != kMagicNumber)
    fail("it is not a SPIR-V binary");
  SPIRVVersion version{words[1] >> 16 & 0xff, words[1] >> 8 & 0xff};
  if (version > kernel.spirvVersion)
    fail("it is SPIR-V ", version.str(), ", but the manifest says ",
         kernel.spirvVersion.str());

  bool hasEntryPoint = false;
  bool readsWorkgroupCount = false;
  bool hasLoop = false;
  size_t entryPointCount = 0;
  std::optional<uint32_t> lastBinding;
  uint32_t opcode = 0;
  // The first word of an instruction holds its length in words and its opcode.
  for (auto rest = std::span(words).subspan(kHeaderWords); !rest.empty();) {
    size_t length = rest[0] >> 16;
    opcode = rest[0] & 0xffff;
    if (length == 0 || length > rest.size())
      fail("it is damaged or cut short");
    if (opcode == kOpEntryPoint && length > 3) {
      ++entryPointCount;
      hasEntryPoint |=
          rest[1] == kExecutionModelGLCompute &&
          getLiteralString(rest.subspan(3, length - 3)) == kernel.entryPoint;
    }
    if (opcode == kOpDecorate && length > 3 && rest[2] == kDecorationBinding)
      lastBinding = std::max(lastBinding.value_or(0), rest[3]);
    if (opcode == kOpDecorate && length > 3 && rest[2] == kDecorationBuiltIn)
      readsWorkgroupCount |= rest[3] == kBuiltInNumWorkgroups;
    hasLoop |= opcode == kOpLoopMerge;
    rest = rest.subspan(length);
  }
  // Functions come last in a module.
  if (opcode != kOpFunctionEnd)
    fail("it is damaged or cut short");
  if (!hasEntryPoint)
    fail("it has no compute entry point '", kernel.entryPoint, "'");
  // In a module with several entry points, the binding might belong to another.
  if (entryPointCount == 1 && lastBinding >= kernel.getBindingCount())
    fail("it uses binding ", lastBinding.value_or(0),
         ", which the manifest does not list");
  return {std::move(words), checksum, readsWorkgroupCount, hasLoop};
}
