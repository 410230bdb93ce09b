//===- Manifest.cpp - Names and verification of manifests -----------------===//
//
// The runtime's interpreter does not check that a step has the right operands,
// or that a value is defined before it is used. The verifier here has done so,
// both when the bundle was written and when it was read.
//
//===----------------------------------------------------------------------===//

#include "Bundle/Manifest.h"
#include "Support/Error.h"
#include "Support/Format.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <span>
#include <unordered_map>

using namespace mlir::tospirv;
using namespace mlir::tospirv::bundle;

//===----------------------------------------------------------------------===//
// Names
//===----------------------------------------------------------------------===//

constexpr auto kOpcodeNames = std::to_array<std::string_view>(
    {"integer",     "add",      "sub",   "mul",          "div_s",
     "div_u",       "rem_s",    "rem_u", "and",          "or",
     "xor",         "shl",      "shr_s", "shr_u",        "min_s",
     "min_u",       "max_s",    "max_u", "eq",           "ne",
     "lt_s",        "le_s",     "lt_u",  "le_u",         "truncate",
     "zero_extend", "select",   "alloc", "constant",     "write",
     "reshape",     "dim",      "read",  "copy",         "launch",
     "assert",      "if",       "while", "buffer_range", "call",
     "clear_log",   "print_log"});
static_assert(kOpcodeNames.size() == size_t(kLastOpcode) + 1);

namespace {
struct TypeInfo {
  /// As MLIR spells it.
  std::string_view name;
  uint32_t size;
};
} // namespace

// clang-format off
constexpr auto kTypes = std::to_array<TypeInfo>({
    {"i1", 1}, {"i8", 1}, {"i16", 2}, {"i32", 4}, {"i64", 8},
    {"f16", 2}, {"bf16", 2}, {"f32", 4}, {"f64", 8}, {"index", 4},
    {"ui8", 1}, {"ui16", 2}, {"ui32", 4}, {"ui64", 8},
    {"complex<f16>", 4}, {"complex<f32>", 8}, {"complex<f64>", 16},
    {"f8E5M2", 1}, {"f8E4M3", 1}, {"f8E3M4", 1}, {"f8E4M3FN", 1},
    {"f8E5M2FNUZ", 1}, {"f8E4M3FNUZ", 1}, {"f8E4M3B11FNUZ", 1},
    {"f8E8M0FNU", 1}});
// clang-format on
static_assert(kTypes.size() == size_t(kLastElementType) + 1);

std::string_view bundle::stringify(Opcode op) {
  return kOpcodeNames[size_t(op)];
}

std::string_view bundle::stringify(ElementType type) {
  return kTypes[size_t(type)].name;
}

std::optional<ElementType> bundle::symbolizeElementType(std::string_view name) {
  const auto *found = std::ranges::find(kTypes, name, &TypeInfo::name);
  if (found == kTypes.end())
    return std::nullopt;
  return ElementType(found - kTypes.begin());
}

uint32_t bundle::getElementSize(ElementType type) {
  return kTypes[size_t(type)].size;
}

ElementType bundle::getSignless(ElementType type) {
  using enum ElementType;
  if (type < UI8 || type > UI64)
    return type;
  return std::array{I8, I16, I32, I64}[size_t(type) - size_t(UI8)];
}

ElementType bundle::getPartType(ElementType type) {
  using enum ElementType;
  if (type < ComplexF16 || type > ComplexF64)
    return type;
  return std::array{F16, F32, F64}[size_t(type) - size_t(ComplexF16)];
}

//===----------------------------------------------------------------------===//
// Verification
//===----------------------------------------------------------------------===//

namespace {

/// The types of a list of values, with an 'a' for each array and an 'i' for
/// each integer. So the operands of `copy` are "aiaii".
using Kinds = std::string;

/// Checks the SSA form and the types of one function or procedure.
class ScheduleVerifier {
public:
  ScheduleVerifier(const Manifest &manifest, const Variant &variant)
      : manifest(manifest), variant(variant) {}

  void verify(const Function &function) {
    expect("results",
           verifyBlock(function.body, Kinds(function.arguments.size(), 'a')),
           Kinds(function.results.size(), 'a'));
  }

  void verifyInitializer(const Block &body) {
    expect("results", verifyBlock(body, ""), "");
  }

  /// Returns the numbers of the procedures that this one calls.
  std::set<size_t> verify(const Procedure &procedure) {
    expect("results", verifyBlock(procedure.body, getArgumentKinds(procedure)),
           "");
    return callees;
  }

private:
  static std::string describe(const Kinds &kinds) {
    auto name = [](char kind) { return kind == 'a' ? "array" : "integer"; };
    return concat("(", join(kinds, ", ", name), ")");
  }

  static Kinds getArgumentKinds(const Procedure &procedure) {
    size_t count = procedure.body.arguments.size();
    if (procedure.arrays > count)
      fail("a procedure has more arrays than arguments");
    return Kinds(procedure.arrays, 'a') + Kinds(count - procedure.arrays, 'i');
  }

  static void expect(const char *what, const Kinds &actual,
                     const Kinds &expected) {
    if (actual != expected)
      fail("the ", what, " are ", describe(actual), ", not ",
           describe(expected));
  }

  static void checkIndex(const Step &step, size_t count, const char *what) {
    if (step.index >= count)
      fail("there is no ", what, " ", step.index);
  }

  static void checkBits(const Step &step) {
    if (step.bits < 1 || step.bits > 64)
      fail("bits must be from 1 to 64");
  }

  static void checkElementSize(const Step &step, uint32_t largest) {
    if (step.elementSize < 1 || step.elementSize > largest)
      fail("element_size must be from 1 to ", largest);
  }

  /// Returns the kinds of `values`, each of which must be in scope.
  Kinds use(const std::vector<ValueId> &values) const {
    Kinds result;
    for (ValueId value : values) {
      auto found = kinds.find(value);
      if (found == kinds.end() || found->second == kOutOfScope)
        fail("value ", value, " is not defined here");
      result += found->second;
    }
    return result;
  }

  void define(const char *what, const std::vector<ValueId> &values,
              const Kinds &valueKinds) {
    if (values.size() != valueKinds.size())
      fail("expected ", valueKinds.size(), " ", what, ", found ",
           values.size());
    for (size_t i = 0; i < values.size(); ++i) {
      if (!kinds.emplace(values[i], valueKinds[i]).second)
        fail("value ", values[i], " is defined twice");
      visible.push_back(values[i]);
    }
  }

  /// Returns the kinds of the block's results.
  Kinds verifyBlock(const Block &block, const Kinds &arguments) {
    if (++depth > kMaxBlockDepth)
      fail("blocks are nested more than ", kMaxBlockDepth, " deep");
    size_t outerCount = visible.size();
    define("block arguments", block.arguments, arguments);
    for (size_t i = 0; i < block.steps.size(); ++i) {
      const Step &step = block.steps[i];
      withContext(concat("step ", i, " (", stringify(step.op), ")"),
                  [&] { define("results", step.results, verifyStep(step)); });
    }
    Kinds results = use(block.results);
    for (; visible.size() > outerCount; visible.pop_back())
      kinds[visible.back()] = kOutOfScope;
    --depth;
    return results;
  }

  /// Returns the kinds of the step's results.
  Kinds verifyStep(const Step &step) {
    using enum Opcode;
    size_t blockCount = step.op == If || step.op == While ? 2 : 0;
    if (step.blocks.size() != blockCount)
      fail("expected ", blockCount, " blocks, found ", step.blocks.size());

    if (const std::optional<Description> &about = step.description)
      expect("description's values", use(about->values),
             Kinds(2 + std::ranges::count(about->shapes, '?'), 'i'));

    Kinds operands = use(step.operands);
    // Checks that the operands are as `expected`, and returns `results`.
    auto signature = [&](const Kinds &expected, Kinds results) {
      expect("operands", operands, expected);
      return results;
    };
    // For an op that takes any number of integers after the operands `first`.
    auto thenIntegers = [&](Kinds first) {
      first.resize(std::max(first.size(), operands.size()), 'i');
      return first;
    };

    switch (step.op) {
    case Integer:
    case BufferRange:
      return signature("", "i");
    case Truncate:
    case ZeroExtend:
      checkBits(step);
      return signature("i", "i");
    case Select:
      return operands.ends_with('a') ? signature("iaa", "a")
                                     : signature("iii", "i");
    case Constant:
      checkIndex(step, manifest.constants.size(), "constant");
      [[fallthrough]];
    case Alloc:
      checkElementSize(step, kMaxElementSize);
      return signature(thenIntegers(""), "a");
    case Write:
      checkElementSize(step, sizeof(int64_t));
      return signature(thenIntegers(""), "a");
    case Reshape:
      return signature(thenIntegers("a"), "a");
    case Dim:
      return signature("a", "i");
    case Read:
      checkBits(step);
      return signature("ai", "i");
    case Copy:
      return signature("aiaii", "");
    case Launch: {
      checkIndex(step, variant.kernels.size(), "kernel");
      const Kernel &kernel = variant.kernels[step.index];
      size_t offsets =
          std::ranges::count_if(kernel.bindings, &Binding::isMovable);
      return signature("iii" + Kinds(kernel.bindings.size(), 'a') +
                           Kinds(kernel.pushConstants.size() + offsets, 'i'),
                       "");
    }
    case Call:
      checkIndex(step, variant.procedures.size(),
                 "procedure to call with the number");
      callees.insert(step.index);
      return signature(getArgumentKinds(variant.procedures[step.index]), "");
    case Assert:
      return signature("i", "");
    case PrintLog:
      for (const std::string &format : step.formats)
        unwrap(Format::parseEscaped(format));
      [[fallthrough]];
    case ClearLog:
      return signature("a", "");
    case If: {
      Kinds results = signature("i", verifyBlock(step.blocks[0], ""));
      expect("second block's results", verifyBlock(step.blocks[1], ""),
             results);
      return results;
    }
    case While: {
      Kinds results = verifyBlock(step.blocks[0], operands);
      if (!results.starts_with('i'))
        fail("the first block's first result must be an integer");
      results.erase(0, 1);
      expect("second block's results", verifyBlock(step.blocks[1], results),
             operands);
      return results;
    }
    default:
      if (step.op <= MaxU)
        checkBits(step);
      return signature("ii", "i");
    }
  }

  /// The kind of a value whose block has ended. It stays in `kinds`, since its
  /// number may not be defined again.
  static constexpr char kOutOfScope = '-';
  /// With `kMaxElements`, this keeps an array's size in bytes from overflowing.
  static constexpr uint32_t kMaxElementSize = 1 << 16;

  const Manifest &manifest;
  const Variant &variant;
  std::unordered_map<ValueId, char> kinds;
  /// The values in scope, in the order of their definitions.
  std::vector<ValueId> visible;
  unsigned depth = 0;
  std::set<size_t> callees;
};

} // namespace

/// On Windows, a backslash parts folders too, and a colon names a drive or a
/// stream within a file. Elsewhere they are letters like any other.
static void verifyFileName(const std::string &name) {
  if (std::filesystem::path::preferred_separator != '/' &&
      name.find_first_of("\\:") != std::string::npos)
    fail("'", name.c_str(),
         "' does not name a file inside the bundle: on Windows, ",
         "a name has no colon, and '/' between folders");
  if (name.empty() || name.find('\0') != std::string::npos ||
      name.starts_with('/') ||
      ('/' + name + '/').find("/../") != std::string::npos)
    fail("'", name.c_str(), "' does not name a file inside the bundle");
}

static void verifyKernel(const Kernel &kernel) {
  verifyFileName(kernel.file);
  if (std::ranges::count(kernel.workgroupSize, 0U) != 0)
    fail("a workgroup size is 0");
  for (const Binding &binding : kernel.bindings) {
    if (binding.offset % kBindingAlignment != 0)
      fail("the binding offset ", binding.offset, " is not a multiple of ",
           kBindingAlignment);
    if (binding.isAddressed && binding.access != Access::Read)
      fail("an addressed binding may only be read");
  }
  if (std::ranges::any_of(kernel.bindings, &Binding::isAddressed) &&
      std::ranges::count(kernel.capabilities, kAddressCapability) == 0)
    fail("an addressed binding needs the capability ", kAddressCapability);
}

size_t Kernel::getPushConstantBytes() const {
  size_t addresses = std::ranges::count_if(bindings, &Binding::isAddressed);
  return addresses == 0 ? pushConstants.size() * sizeof(uint32_t)
                        : getAddressOffset(pushConstants.size(), addresses);
}

static void verifyVariant(const Manifest &manifest, const Variant &variant) {
  unwrap(verifyTarget(variant.target));
  for (const Kernel &kernel : variant.kernels)
    withContext("kernel '" + kernel.name + "'", [&] { verifyKernel(kernel); });
  std::vector<std::set<size_t>> callees;
  for (const Procedure &procedure : variant.procedures)
    withContext(concat("procedure ", callees.size()), [&] {
      callees.push_back(ScheduleVerifier(manifest, variant).verify(procedure));
    });
  // This rules out recursion, and bounds the interpreter's stack.
  for (const std::set<size_t> &called : callees)
    for (size_t callee : called)
      if (!callees[callee].empty())
        fail("procedure ", callee,
             " is called by a procedure, and so cannot call one itself");
  if (variant.initializer)
    withContext("the initializer", [&] {
      ScheduleVerifier(manifest, variant)
          .verifyInitializer(*variant.initializer);
    });
  std::set<std::string> names;
  for (const Function &function : variant.functions) {
    if (!names.insert(function.name).second)
      fail("two functions are named '", function.name, "'");
    withContext("function '" + function.name + "'",
                [&] { ScheduleVerifier(manifest, variant).verify(function); });
  }
}

Result<> bundle::verifyManifest(const Manifest &manifest) {
  return capture([&] {
    for (const Constant &constant : manifest.constants)
      if (!constant.file.empty())
        verifyFileName(constant.file);
    if (manifest.variants.empty())
      fail("the bundle has no variants");
    for (const Variant &variant : manifest.variants)
      withContext("variant '" + variant.target.name + "'",
                  [&] { verifyVariant(manifest, variant); });
    return std::monostate();
  });
}
