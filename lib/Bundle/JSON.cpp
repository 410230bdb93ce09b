//===- JSON.cpp - Manifests, targets and tunings as JSON ------------------===//
//
// This is the only file that includes the JSON library. So that reading and
// writing cannot disagree, each struct's fields are listed once, in an overload
// of `mapFields`. Its argument `io` is either a `Reader` or a `Writer`.
//
//===----------------------------------------------------------------------===//

#include "Bundle/Manifest.h"
#include "Bundle/Tuning.h"
#include "Support/Checksum.h"
#include "Support/Error.h"
#include "Support/Files.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <limits>
#include <span>

using namespace mlir::tospirv;
using namespace mlir::tospirv::bundle;

// The library's objects that keep their keys in order take linear time to
// search. Output should be in order, and its objects are small. Input may have
// objects of any size, so it uses the sorted kind.
using InputJSON = nlohmann::json;
using OutputJSON = nlohmann::ordered_json;

namespace {

//===----------------------------------------------------------------------===//
// Fields
//===----------------------------------------------------------------------===//

enum Presence : uint8_t {
  /// Always written, and an error if it is missing.
  Required,
  /// Always written. If it is missing, the member keeps its value.
  Defaulted,
  /// As `Defaulted`, but not written if it is empty, zero or false.
  Optional,
};

using Range = std::array<uint32_t, 2>;
using Numbers = std::map<std::string, double>;

/// The sizes of a parameter, each null in JSON when it is dynamic.
struct Shape {
  std::vector<int64_t> &sizes;
};

void mapFields(auto &io, TargetLimits &limits) {
  io.field("workgroup_count", limits.workgroupCount, Defaulted);
  io.field("workgroup_size", limits.workgroupSize, Defaulted);
  io.field("workgroup_invocations", limits.workgroupInvocations, Defaulted);
  io.field("workgroup_subgroups", limits.workgroupSubgroups, Optional);
  io.field("workgroup_memory", limits.workgroupMemory, Defaulted);
  io.field("push_constant_bytes", limits.pushConstantBytes, Defaulted);
  io.field("storage_buffers", limits.storageBuffers, Defaulted);
  io.field("storage_buffer_range", limits.storageBufferRange, Defaulted);
}

void mapFields(auto &io, TargetQuirks &quirks) {
  io.field("max_loop_iterations", quirks.maxLoopIterations, Defaulted);
  io.field("fast_uniform_loads", quirks.fastUniformLoads, Defaulted);
}

void mapFields(auto &io, MatrixShape &shape) {
  io.field("type", shape.type, Required);
  io.field("size", shape.size, Required);
}

void mapFields(auto &io, TargetDescription &target) {
  io.field("name", target.name, Defaulted);
  io.field("backend", target.backend, Defaulted);
  io.field("spirv_version", target.spirvVersion, Defaulted);
  io.field("capabilities", target.capabilities, Defaulted);
  io.field("extensions", target.extensions, Defaulted);
  io.field("device_kind", target.deviceKind, Defaulted);
  io.field("limits", target.limits, Defaulted);
  io.field("subgroup_size", target.subgroupSize, Defaulted);
  io.field("subgroup_size_range", target.subgroupSizeRange, Optional);
  io.field("compute_units", target.computeUnits, Optional);
  io.field("matrices", target.matrices, Optional);
  io.field("quirks", target.quirks, Defaulted);
  io.field("costs", target.costs, Optional);
}

void mapFields(auto &io, Binding &binding) {
  io.field("access", binding.access, Required);
  io.field("offset", binding.offset, Optional);
  io.field("size", binding.size, Optional);
  io.field("movable", binding.isMovable, Optional);
  io.field("addressed", binding.isAddressed, Optional);
}

void mapFields(auto &io, Kernel &kernel) {
  io.field("name", kernel.name, Required);
  io.field("file", kernel.file, Required);
  io.field("checksum", kernel.checksum, Optional);
  io.field("entry_point", kernel.entryPoint, Required);
  io.field("language", kernel.language, Optional);
  io.field("language_version", kernel.languageVersion, Optional);
  io.field("spirv_version", kernel.spirvVersion, Required);
  io.field("capabilities", kernel.capabilities, Defaulted);
  io.field("extensions", kernel.extensions, Defaulted);
  io.field("workgroup_size", kernel.workgroupSize, Required);
  io.field("workgroup_memory", kernel.workgroupMemory, Defaulted);
  io.field("subgroup_size", kernel.subgroupSize, Optional);
  io.field("matrices", kernel.matrices, Optional);
  io.field("bindings", kernel.bindings, Defaulted);
  io.field("push_constants", kernel.pushConstants, Defaulted);
  io.field("push_constant_slot", kernel.pushConstantSlot, Optional);
  io.field("workgroup_count_slot", kernel.workgroupCountSlot, Optional);
  io.field("assertions", kernel.assertions, Optional);
  io.field("key", kernel.key, Optional);
  io.field("strategy", kernel.strategy, Optional);
}

void mapFields(auto &io, Description &description) {
  io.field("location", description.location, Optional);
  io.field("ops", description.ops, Required);
  io.field("shapes", description.shapes, Required);
  io.field("values", description.values, Required);
}

void mapFields(auto &io, Step &step) {
  using enum Opcode;
  io.field("op", step.op, Required);
  Opcode op = step.op;
  if (op == Integer)
    io.field("value", step.value, Required);
  if ((op >= Add && op <= MaxU) || op == Truncate || op == ZeroExtend ||
      op == Read)
    io.field("bits", step.bits, Required);
  if (op == Alloc || op == Constant || op == Write)
    io.field("element_size", step.elementSize, Required);
  if (op == Constant || op == Dim || op == Launch || op == Call)
    io.field("index", step.index, Required);
  if (op == Assert)
    io.field("message", step.message, Required);
  if (op == PrintLog)
    io.field("formats", step.formats, Required);
  io.field("operands", step.operands, Optional);
  io.field("results", step.results, Optional);
  io.field("description", step.description, Optional);
  io.field("blocks", step.blocks, Optional);
}

void mapFields(auto &io, Block &block) {
  io.field("arguments", block.arguments, Optional);
  io.field("steps", block.steps, Optional);
  io.field("results", block.results, Optional);
}

void mapFields(auto &io, Parameter &parameter) {
  Shape shape{parameter.shape};
  io.field("type", parameter.type, Required);
  io.field("shape", shape, Required);
  io.field("mutable", parameter.isMutable, Optional);
  io.field("writable", parameter.isWritable, Optional);
}

void mapFields(auto &io, Function &function) {
  io.field("name", function.name, Required);
  io.field("arguments", function.arguments, Defaulted);
  io.field("results", function.results, Defaulted);
  io.field("body", function.body, Required);
}

void mapFields(auto &io, Constant &constant) {
  io.field("file", constant.file, Optional);
  io.field("size", constant.size, Required);
  io.field("checksum", constant.checksum, Optional);
}

void mapFields(auto &io, Procedure &procedure) {
  io.field("arrays", procedure.arrays, Required);
  io.field("body", procedure.body, Required);
}

void mapFields(auto &io, Variant &variant) {
  io.field("target", variant.target, Required);
  io.field("kernels", variant.kernels, Defaulted);
  io.field("functions", variant.functions, Defaulted);
  io.field("procedures", variant.procedures, Optional);
  io.field("initializer", variant.initializer, Optional);
}

/// Maps `format_version`. A version only adds fields and values to those before
/// it, so one reader serves every version up to the `latest`.
void mapVersion(auto &io, unsigned latest, const char *what,
                const char *remedy) {
  unsigned version = latest;
  io.field("format_version", version, Required);
  if (version < 1 || version > latest)
    fail("the ", what, " has format version ", version, ", but only ",
         latest == 1 ? "version 1 is"
                     : concat("versions 1 to ", latest, " are"),
         " known; ", remedy);
}

/// A manifest as it is stored. Its checksum is computed from the JSON, so it
/// has no place in `Manifest`.
struct ManifestFile {
  Manifest manifest;
  std::optional<uint64_t> checksum;
};

void mapFields(auto &io, ManifestFile &file) {
  Manifest &manifest = file.manifest;
  mapVersion(io, kFormatVersion, "bundle",
             "compile it again or update the runtime");
  io.field("checksum", file.checksum, Optional);
  io.field("constants", manifest.constants, Defaulted);
  io.field("variants", manifest.variants, Required);
}

void mapFields(auto &io, TunedKernel &kernel) {
  io.field("key", kernel.key, Required);
  io.field("strategy", kernel.strategy, Required);
}

void mapFields(auto &io, Tuning &tuning) {
  mapVersion(io, kTuningVersion, "file", "tune again or update the compiler");
  io.field("target", tuning.target, Required);
  io.field("kernels", tuning.kernels, Required);
}

/// The spellings of an enumeration's values, in their order.
using Spellings = std::vector<std::string_view>;
Spellings getSpellings(DeviceKind) { return {"cpu", "gpu"}; }
Spellings getSpellings(FactorType) { return {"f16", "i8"}; }
Spellings getSpellings(Access) { return {"read", "write", "read_write"}; }
Spellings getSpellings(PushConstant) { return {"index", "i32"}; }

template <typename Enum>
Spellings stringifyUpTo(Enum last) {
  Spellings spellings;
  for (unsigned i = 0; i <= unsigned(last); ++i)
    spellings.push_back(stringify(Enum(i)));
  return spellings;
}
Spellings getSpellings(Opcode) { return stringifyUpTo(kLastOpcode); }
Spellings getSpellings(ElementType) { return stringifyUpTo(kLastElementType); }

//===----------------------------------------------------------------------===//
// Reading
//===----------------------------------------------------------------------===//

/// Reads one JSON value. It knows its path from the root, such as
/// `variants[0].kernels[2].name`, and starts each error with it.
class Reader {
public:
  explicit Reader(const InputJSON &json) : json(json) {}

  template <typename T>
  void field(const char *name, T &value, Presence presence) {
    knownFields.emplace_back(name);
    if (auto found = json.find(name); found != json.end())
      Reader(*found, *this, concat(parent ? "." : "", name)).read(value);
    else if (presence == Required)
      reject(concat("the field '", name, "' is missing"));
  }

  template <typename T>
  void read(T &value) {
    if constexpr (std::is_enum_v<T>) {
      value = T(readChoice(getSpellings(value)));
    } else if constexpr (std::is_integral_v<T>) {
      value = T(readInteger(std::numeric_limits<T>::min(),
                            std::numeric_limits<T>::max()));
    } else {
      expect(json.is_object(), "an object");
      mapFields(*this, value);
      rejectUnknownFields();
    }
  }

private:
  Reader(const InputJSON &json, const Reader &parent, std::string place)
      : json(json), parent(&parent), place(std::move(place)),
        depth(parent.depth + 1) {
    if (depth > kMaxDepth)
      fail("blocks are nested more than ", kMaxBlockDepth, " deep");
  }

  Reader getElement(size_t i) const {
    return {json[i], *this, '[' + std::to_string(i) + ']'};
  }

  std::string getPath() const {
    return parent ? parent->getPath() + place : place;
  }

  [[noreturn]] void reject(const std::string &message) const {
    fail(getPath(), parent ? ": " : "", message);
  }

  void expect(bool condition, const char *what) const {
    if (!condition)
      reject(concat("expected ", what));
  }

  void rejectUnknownFields() const {
    for (const auto &item : json.items())
      if (std::ranges::find(knownFields, item.key()) == knownFields.end())
        reject(concat("unknown field '", item.key(), "'; the fields are ",
                      join(knownFields, ", ", std::identity())));
  }

  size_t readChoice(const Spellings &choices) {
    std::string name;
    read(name);
    auto found = std::ranges::find(choices, name);
    if (found == choices.end())
      reject(concat("'", name, "' is not one of ",
                    join(choices, ", ", std::identity())));
    return found - choices.begin();
  }

  uint64_t readInteger(int64_t min, uint64_t max) const {
    bool fits = json.is_number_unsigned()
                    ? json.get<uint64_t>() <= max
                    : json.is_number_integer() && json.get<int64_t>() >= min;
    if (!fits)
      reject(concat("expected an integer from ", min, " to ", max));
    return json.get<uint64_t>();
  }

  void read(bool &value) {
    expect(json.is_boolean(), "true or false");
    value = json.get<bool>();
  }

  void read(std::string &value) {
    expect(json.is_string(), "a string");
    value = json.get<std::string>();
  }

  void read(SPIRVVersion &version) {
    version = {1, unsigned(readChoice(
                      {"1.0", "1.1", "1.2", "1.3", "1.4", "1.5", "1.6"}))};
  }

  template <typename T>
  void read(std::optional<T> &value) {
    read(value.emplace());
  }

  void read(double &value) {
    expect(json.is_number(), "a number");
    value = json.get<double>();
  }

  template <size_t N>
  void read(std::array<uint32_t, N> &values) {
    static_assert(N == 2 || N == 3);
    expect(json.is_array() && json.size() == N,
           N == 2 ? "a list of two integers" : "a list of three integers");
    for (size_t i = 0; i < N; ++i)
      getElement(i).read(values[i]);
  }

  void read(Numbers &numbers) {
    expect(json.is_object(), "an object");
    for (const auto &item : json.items())
      Reader(item.value(), *this, "." + item.key()).read(numbers[item.key()]);
  }

  template <typename T>
  void read(std::vector<T> &values) {
    expect(json.is_array(), "a list");
    values.clear();
    for (size_t i = 0; i < json.size(); ++i)
      getElement(i).read(values.emplace_back());
  }

  void read(Shape &shape) {
    expect(json.is_array(), "a list");
    for (size_t i = 0; i < json.size(); ++i)
      shape.sizes.push_back(
          json[i].is_null()
              ? kDynamicSize
              : int64_t(getElement(i).readInteger(0, kMaxElements)));
  }

  /// Reading recurses, so nesting must be limited before the verifier can apply
  /// the exact limit. Each nested block takes four levels (the block, `steps`,
  /// the step and `blocks`), and there is room for those around a function.
  static constexpr unsigned kMaxDepth = 4 * (kMaxBlockDepth + 4);

  const InputJSON &json;
  const Reader *parent = nullptr;
  std::string place;
  unsigned depth = 0;
  Spellings knownFields;
};

InputJSON parseJSON(std::string_view text) {
  try {
    return InputJSON::parse(text, /*cb=*/nullptr, /*allow_exceptions=*/true,
                            /*ignore_comments=*/true);
  } catch (const InputJSON::exception &error) {
    // Drop the library's "[json.exception...] " tag.
    std::string_view message = error.what();
    fail("not valid JSON:", message.substr(message.find(']') + 1));
  }
}

template <typename T>
T read(const InputJSON &json, T value = {}) {
  Reader(json).read(value);
  return value;
}

/// Returns the checksum of all but the field `checksum`. It is taken over JSON
/// with sorted keys and no spaces, so the file's layout does not change it.
uint32_t getChecksum(InputJSON manifest) {
  manifest.erase("checksum");
  return Checksum().add(asBytes(manifest.dump())).get();
}

//===----------------------------------------------------------------------===//
// Writing
//===----------------------------------------------------------------------===//

class Writer {
public:
  template <typename T>
  void field(const char *name, T &value, Presence presence) {
    OutputJSON json = write(value);
    // A value made from a type alone is that type's empty one: [], "", 0 or
    // false.
    if (presence != Optional || json != OutputJSON(json.type()))
      object[name] = std::move(json);
  }

  /// An `optional` that holds zero is written, since that differs from none.
  template <typename T>
  void field(const char *name, std::optional<T> &value, Presence) {
    if (value)
      object[name] = write(*value);
  }

  /// A range of zeros stands for none.
  void field(const char *name, Range &range, Presence) {
    if (range != Range())
      object[name] = range;
  }

  template <typename T>
  static OutputJSON write(T &value) {
    if constexpr (std::is_enum_v<T>) {
      return getSpellings(value)[size_t(value)];
    } else if constexpr (std::is_same_v<T, SPIRVVersion>) {
      return value.str();
    } else if constexpr (std::is_integral_v<T> ||
                         std::is_same_v<T, std::string> ||
                         std::is_same_v<T, Numbers>) {
      return value;
    } else if constexpr (std::is_same_v<T, Shape>) {
      OutputJSON list = OutputJSON::array();
      for (int64_t size : value.sizes)
        list.push_back(size == kDynamicSize ? OutputJSON() : OutputJSON(size));
      return list;
    } else if constexpr (std::ranges::range<T>) {
      OutputJSON list = OutputJSON::array();
      for (auto &element : value)
        list.push_back(write(element));
      return list;
    } else {
      Writer writer;
      mapFields(writer, value);
      return std::move(writer.object);
    }
  }

private:
  OutputJSON object = OutputJSON::object();
};

std::string dump(const OutputJSON &json) {
  return json.dump(-1, ' ', false, OutputJSON::error_handler_t::replace);
}

bool holdsObject(const OutputJSON &json) {
  return json.is_structured() &&
         std::any_of(json.begin(), json.end(), [](const OutputJSON &element) {
           return element.is_object() ||
                  (element.is_array() && holdsObject(element));
         });
}

/// Appends `json` to `text`. The library's indentation gives each number a line
/// of its own; this keeps a step or a shape on one line.
void layOut(const OutputJSON &json, const std::string &indent,
            std::string &text) {
  if (!json.is_structured()) {
    text += dump(json);
    return;
  }
  // Anything longer is easier to read with an item on each line.
  constexpr size_t kMaxLine = 120;
  bool isList = json.is_array();
  bool isFlat = !holdsObject(json) && (dump(json).size() <= kMaxLine ||
                                       (isList && json[0].is_number()));
  std::string inner = indent + "  ";
  text += isList ? '[' : '{';
  for (auto item = json.begin(); item != json.end(); ++item) {
    if (item != json.begin())
      text += isFlat ? ", " : ",";
    if (!isFlat)
      text += "\n" + inner;
    if (!isList)
      text += dump(item.key()) + ": ";
    layOut(*item, inner, text);
  }
  if (!isFlat)
    text += "\n" + indent;
  text += isList ? ']' : '}';
}

/// Takes a copy, because `mapFields` also serves for reading.
template <typename T>
std::string print(T value) {
  std::string text;
  layOut(Writer::write(value), "", text);
  return text + "\n";
}

} // namespace

Result<TargetDescription>
mlir::tospirv::parseTarget(std::string_view json,
                           const TargetDescription &defaults) {
  return capture([&] {
    auto target = read(parseJSON(json), defaults);
    unwrap(verifyTarget(target));
    return target;
  });
}

std::string mlir::tospirv::printTarget(const TargetDescription &target) {
  return print(target);
}

Result<Manifest> bundle::parseManifest(std::string_view json) {
  return capture([&] {
    InputJSON parsed = parseJSON(json);
    auto [manifest, checksum] = read<ManifestFile>(parsed);
    unwrap(verifyManifest(manifest));
    if (checksum && *checksum != getChecksum(std::move(parsed)))
      fail("it is damaged: its checksum does not match; remove that field if "
           "you have edited the file");
    return std::move(manifest);
  });
}

std::string bundle::printManifest(const Manifest &manifest) {
  ManifestFile file{manifest, std::nullopt};
  file.checksum = getChecksum(parseJSON(dump(Writer::write(file))));
  return print(std::move(file));
}

Result<Tuning> mlir::tospirv::parseTuning(std::string_view json) {
  return capture([&] { return read<Tuning>(parseJSON(json)); });
}

std::string mlir::tospirv::printTuning(const Tuning &tuning) {
  return print(tuning);
}
