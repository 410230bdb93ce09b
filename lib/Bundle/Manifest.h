//===- Manifest.h - A bundle's table of contents ----------------*- C++ -*-===//
//
// A manifest holds the program once for each target, as a *variant*. A variant
// has kernels, which run on the device, and a *schedule*, which runs on the
// host: a small SSA program that computes sizes, allocates arrays and launches
// the kernels.
//
// These structs mirror docs/bundle-format.md, which says what each field means.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_BUNDLE_MANIFEST_H
#define CONVERTTOSPIRV_LIB_BUNDLE_MANIFEST_H

#include "Bundle/TargetDescription.h"

#include <optional>

namespace mlir::tospirv::bundle {

/// The version that is written. The earlier ones are read too.
constexpr unsigned kFormatVersion = 2;
constexpr const char *kManifestFile = "manifest.json";
/// A binding's offset into its array is a multiple of this. It is the largest
/// `minStorageBufferOffsetAlignment` that Vulkan allows, so it suits any
/// device.
constexpr uint64_t kBindingAlignment = 256;
/// A kernel may access whole words and vectors at the end of an array, so
/// storage and bound ranges are rounded up to a multiple of this many bytes.
constexpr uint64_t kArrayPadding = 16;
/// The most elements in an array. Kernels address them with signed 32 bits.
constexpr int64_t kMaxElements = INT32_MAX;
/// The deepest nesting of blocks in a schedule. The reader, the verifier and
/// the interpreter recurse on it, so this keeps them from overflowing the
/// stack.
constexpr unsigned kMaxBlockDepth = 200;
/// A size that is known only when the function is called.
constexpr int64_t kDynamicSize = -1;

//===----------------------------------------------------------------------===//
// Kernels
//===----------------------------------------------------------------------===//

enum class Access : uint8_t { Read, Write, ReadWrite };

/// The part of an array that a kernel sees through one storage buffer: at most
/// `size` bytes, from `offset` on. An array may be larger than the device lets
/// one binding be.
struct Binding {
  Access access = Access::ReadWrite;
  uint64_t offset = 0;
  std::optional<uint64_t> size = std::nullopt;
  /// Whether each launch adds an offset of its own.
  bool isMovable = false;
  /// Whether the kernel also takes the device address of the binding's start.
  bool isAddressed = false;
};

/// What a kernel with an addressed binding needs.
constexpr const char *kAddressCapability = "PhysicalStorageBufferAddresses";
constexpr const char *kAddressExtension = "SPV_KHR_physical_storage_buffer";

/// Returns where a kernel's address of this `number` is, in bytes. Its
/// addresses follow its `words` push constants.
constexpr size_t getAddressOffset(size_t words, size_t number) {
  return ((words + 1) / 2 + number) * sizeof(uint64_t);
}

/// How an integer of the schedule becomes a 32-bit word: an `Index` must fit,
/// and an `I32` is truncated.
enum class PushConstant : uint8_t { Index, I32 };

struct Kernel {
  std::string name;
  std::string file;
  std::string entryPoint;
  /// The language of the source in `file`, or empty if that is a SPIR-V binary.
  std::string language;
  std::string languageVersion;
  SPIRVVersion spirvVersion;
  std::vector<std::string> capabilities;
  std::vector<std::string> extensions;
  std::array<uint32_t, 3> workgroupSize = {1, 1, 1};
  uint32_t workgroupMemory = 0;
  /// 0 if the kernel is right with any subgroup size.
  uint32_t subgroupSize = 0;
  /// The cooperative matrices that it multiplies. If it has their capability
  /// and lists none, it may use any of its target's.
  std::vector<MatrixShape> matrices;
  std::vector<Binding> bindings;
  std::vector<PushConstant> pushConstants;
  std::optional<uint64_t> pushConstantSlot = std::nullopt;
  std::optional<uint64_t> workgroupCountSlot = std::nullopt;
  /// The messages of the checks in the kernel. A kernel that has any takes one
  /// more binding, its *status word*, in which a check that fails stores its
  /// index plus one.
  std::vector<std::string> assertions;
  /// For tuning: a hash of what the kernel computes, and the strategy that it
  /// was compiled with. Both are empty if the compiler had no choice.
  std::string key;
  std::string strategy;
  /// The checksum of `file`. `writeBundle` fills it in.
  std::optional<uint64_t> checksum = std::nullopt;

  /// Returns the number of bindings, including that of the status word.
  size_t getBindingCount() const {
    return bindings.size() + (assertions.empty() ? 0 : 1);
  }
  /// Returns the size of the push constants, including the addresses.
  size_t getPushConstantBytes() const;
};

//===----------------------------------------------------------------------===//
// The schedule
//===----------------------------------------------------------------------===//

using ValueId = uint32_t;

// The order matters: code tests for a range, such as `Add` to `MaxU`.
// clang-format off
enum class Opcode : uint8_t {
  Integer,
  Add, Sub, Mul, DivS, DivU, RemS, RemU, And, Or, Xor, Shl, ShrS, ShrU,
  MinS, MinU, MaxS, MaxU,
  Eq, Ne, LtS, LeS, LtU, LeU,
  Truncate, ZeroExtend, Select,
  Alloc, Constant, Write, Reshape, Dim, Read, Copy, Launch,
  Assert, If, While, BufferRange, Call, ClearLog, PrintLog,
};
// clang-format on
constexpr Opcode kLastOpcode = Opcode::PrintLog;

/// For profiles: what the launches do from one step on, until a later step has
/// a description of its own.
struct Description {
  std::string location, ops, shapes;
  /// The operations, the bytes, and a size for each `?` in `shapes`.
  std::vector<ValueId> values;
};

struct Block;

/// An operation of a schedule. Its values are integers and arrays.
struct Step {
  Opcode op = Opcode::Integer;
  std::vector<ValueId> operands = {};
  std::vector<ValueId> results = {};
  std::vector<Block> blocks;

  // The op's attributes. Each op uses only some of them.
  int64_t value = 0;
  uint32_t bits = 0;
  uint32_t elementSize = 0;
  uint32_t index = 0;
  std::string message = {};
  std::vector<std::string> formats = {};
  std::optional<Description> description = std::nullopt;
};

struct Block {
  std::vector<ValueId> arguments;
  std::vector<Step> steps;
  std::vector<ValueId> results;
};

//===----------------------------------------------------------------------===//
// Functions
//===----------------------------------------------------------------------===//

// clang-format off
enum class ElementType : uint8_t {
  I1, I8, I16, I32, I64, F16, BF16, F32, F64, Index,
  UI8, UI16, UI32, UI64,
  ComplexF16, ComplexF32, ComplexF64,
  F8E5M2, F8E4M3, F8E3M4, F8E4M3FN, F8E5M2FNUZ, F8E4M3FNUZ, F8E4M3B11FNUZ,
  F8E8M0FNU,
};
// clang-format on
constexpr ElementType kLastElementType = ElementType::F8E8M0FNU;

/// An argument or result of a function.
struct Parameter {
  ElementType type = ElementType::F32;
  /// Each size is non-negative or `kDynamicSize`.
  std::vector<int64_t> shape = {};
  bool isMutable = false;
  /// Whether the call may overwrite the argument with anything, and return its
  /// storage as a result.
  bool isWritable = false;
};

struct Function {
  std::string name;
  std::vector<Parameter> arguments;
  std::vector<Parameter> results;
  Block body;
};

/// A block that several places in a schedule run, with a `Call` step. It has no
/// results, and calls no other procedure.
struct Procedure {
  /// The body's first `arrays` arguments are arrays, and the rest are integers.
  uint32_t arrays = 0;
  Block body;
};

//===----------------------------------------------------------------------===//
// The manifest
//===----------------------------------------------------------------------===//

/// The initial contents of an array that lives as long as the loaded program.
/// Variants share it. A mutable global is a constant that kernels write to.
struct Constant {
  /// Empty if all bytes are zero.
  std::string file;
  uint64_t size = 0;
  /// The checksum of `file`. `writeBundle` fills it in.
  std::optional<uint64_t> checksum = std::nullopt;
};

/// The program as compiled for one target.
struct Variant {
  TargetDescription target;
  std::vector<Kernel> kernels;
  std::vector<Function> functions;
  std::vector<Procedure> procedures = {};
  /// Runs once, before any function. It has no arguments and no results.
  std::optional<Block> initializer = std::nullopt;
};

struct Manifest {
  std::vector<Constant> constants;
  std::vector<Variant> variants;
};

/// These convert to and from the spelling in a manifest, such as "div_s".
std::string_view stringify(Opcode op);
std::string_view stringify(ElementType type);
std::optional<ElementType> symbolizeElementType(std::string_view name);

/// Returns the bytes that an element takes on the device.
uint32_t getElementSize(ElementType type);

/// Returns `i8` for `ui8` and so on, and any other type as it is.
ElementType getSignless(ElementType type);

/// Returns the type of the real and the imaginary part of a complex type, and
/// any other type as it is.
ElementType getPartType(ElementType type);

/// Checks all that can be checked without the other files or the arguments.
Result<> verifyManifest(const Manifest &manifest);

/// Parses and verifies a manifest.
Result<Manifest> parseManifest(std::string_view json);
std::string printManifest(const Manifest &manifest);

} // namespace mlir::tospirv::bundle

#endif // CONVERTTOSPIRV_LIB_BUNDLE_MANIFEST_H
