//===- Safetensors.cpp - Files of weights ---------------------------------===//

#include "Bundle/Safetensors.h"
#include "Support/Error.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <optional>

using namespace mlir::tospirv;
using namespace mlir::tospirv::safetensors;
using nlohmann::json;

/// The bytes that hold the length of the header.
constexpr uint64_t kPrefixSize = 8;
/// The header is read into memory whole. This is the format's own limit.
constexpr uint64_t kMaxHeaderSize = 100'000'000;
/// The one entry of a header that is no tensor.
constexpr std::string_view kMetadata = "__metadata__";
/// A header is an object of entries. Each is an object too, and may have lists.
constexpr int kEntryDepth = 1, kMaxDepth = 3;

namespace {
/// The part of the data that a tensor takes.
struct Extent {
  uint64_t begin, end;
  std::string name;

  auto operator<=>(const Extent &) const = default;
};
} // namespace

static std::optional<uint64_t> getBitWidth(const std::string &dtype) {
  static const std::map<std::string, uint64_t> widths = {
      {"F4", 4},          {"F6_E2M3", 6},     {"F6_E3M2", 6}, {"BOOL", 8},
      {"I8", 8},          {"U8", 8},          {"F8_E4M3", 8}, {"F8_E5M2", 8},
      {"F8_E4M3FNUZ", 8}, {"F8_E5M2FNUZ", 8}, {"F8_E8M0", 8}, {"I16", 16},
      {"U16", 16},        {"F16", 16},        {"BF16", 16},   {"I32", 32},
      {"U32", 32},        {"F32", 32},        {"I64", 64},    {"U64", 64},
      {"F64", 64},        {"C64", 64}};
  auto found = widths.find(dtype);
  return found == widths.end() ? std::nullopt : std::optional(found->second);
}

/// Returns the text of the header.
static std::string readHeader(const Contents &file, const char *kind) {
  constexpr std::string_view kPointer = "version https://git-lfs";
  std::string start = file.readText(0, kPointer.size());
  if (start == kPointer)
    fail("it is a Git LFS pointer; fetch the file with `git lfs pull`");
  if (start.size() <= kPrefixSize)
    fail("it is cut short before its header");
  uint64_t size = 0;
  for (size_t byte = 0; byte < kPrefixSize; ++byte)
    size |= uint64_t(uint8_t(start[byte])) << (8 * byte);
  if (start[kPrefixSize] != '{')
    fail("it is not ", kind, ", which has a '{' after 8 bytes");
  if (size > kMaxHeaderSize)
    fail("its header of ", size, " bytes is over the limit of ",
         kMaxHeaderSize);
  if (size > file.size() - kPrefixSize)
    fail("it is cut short within its header");
  return file.readText(kPrefixSize, size);
}

/// Calls `visit` with the name and the value of each entry of `header`. Those
/// are dropped as they are parsed, so two with one name are both seen.
template <typename Visit>
static void forEachEntry(const std::string &header, Visit visit) {
  using Event = json::parse_event_t;
  std::string name;
  auto onEvent = [&](int depth, Event event, json &parsed) {
    // After each object, the parser searches the whole of what contains it. So
    // a long list of them would take quadratic time.
    if (depth > (event == Event::object_start ? kEntryDepth : kMaxDepth))
      fail("its header is nested too deeply");
    if (depth != kEntryDepth || event == Event::object_start ||
        event == Event::array_start)
      return true;
    if (event == Event::key) {
      name = parsed.get<std::string>();
      return true;
    }
    visit(name, parsed);
    return false;
  };
  if (!json::parse(header, onEvent, /*allow_exceptions=*/false).is_object())
    fail("its header is damaged: it is not JSON");
}

static std::vector<int64_t> getSizes(const json &entry, const char *field) {
  auto isSize = [](const json &value) {
    return value.is_number_unsigned() && value.get<uint64_t>() <= INT64_MAX;
  };
  auto list = entry.find(field);
  if (list == entry.end() || !list->is_array() ||
      !std::all_of(list->begin(), list->end(), isSize))
    fail("\"", field, "\" must be a list of integers that are not negative");
  return list->get<std::vector<int64_t>>();
}

/// Whether `shape`, with elements of `width` bits, takes exactly `bytes`.
static bool takes(const std::vector<int64_t> &shape, uint64_t width,
                  uint64_t bytes) {
  if (std::ranges::count(shape, 0) > 0)
    return bytes == 0;
  uint64_t bits = width;
  for (uint64_t size : shape) {
    if (bits > UINT64_MAX / size)
      return false;
    bits *= size;
  }
  return bits % 8 == 0 && bits / 8 == bytes;
}

/// Returns the tensor that `entry` describes, and its place in `extent`.
static Tensor parseTensor(const json &entry, const Contents &data,
                          Extent &extent) {
  auto dtype = entry.find("dtype");
  if (dtype == entry.end() || !dtype->is_string())
    fail("\"dtype\" must be a string");
  std::vector<int64_t> offsets = getSizes(entry, "data_offsets");
  if (offsets.size() != 2 || offsets[0] > offsets[1])
    fail("\"data_offsets\" must be a start and an end");
  extent.begin = offsets[0];
  extent.end = offsets[1];
  uint64_t size = extent.end - extent.begin;
  Tensor tensor{dtype->get<std::string>(), getSizes(entry, "shape"),
                data.slice(extent.begin, size)};
  if (std::optional<uint64_t> width = getBitWidth(tensor.dtype);
      width && !takes(tensor.shape, *width, size))
    fail("its ", size, " bytes do not fit its type and shape");
  return tensor;
}

/// Fails unless each of `size` bytes is in exactly one of `extents`.
static void checkCoverage(std::vector<Extent> extents, uint64_t size) {
  std::sort(extents.begin(), extents.end());
  Extent last{0, 0, ""};
  for (const Extent &extent : extents) {
    if (extent.begin < last.end)
      fail("the tensors '", last.name, "' and '", extent.name, "' overlap");
    if (extent.begin > last.end)
      fail("the bytes before the tensor '", extent.name, "' belong to none");
    last = extent;
  }
  if (last.end > size)
    fail("it is cut short: its tensors need ", last.end, " bytes, and it has ",
         size);
  if (last.end < size)
    fail("its last ", size - last.end, " bytes belong to no tensor");
}

Tensors safetensors::parse(const Contents &file, const char *kind) {
  std::string text = readHeader(file, kind);
  uint64_t start = kPrefixSize + text.size();
  Contents data = file.slice(start, file.size() - start);
  Tensors tensors;
  std::vector<Extent> extents;
  forEachEntry(text, [&](const std::string &name, const json &entry) {
    if (name == kMetadata)
      return;
    Tensor tensor = withContext(concat("the tensor '", name, "'"), [&] {
      return parseTensor(entry, data, extents.emplace_back(Extent{0, 0, name}));
    });
    if (!tensors.emplace(name, std::move(tensor)).second)
      fail("it has two tensors named '", name, "'");
  });
  checkCoverage(std::move(extents), data.size());
  return tensors;
}

Result<Tensors> safetensors::open(const std::string &path) {
  return capture([&] {
    Contents file = Contents::open(path);
    return withContext(concat("cannot read weights from '", path, "'"),
                       [&] { return parse(file, "a safetensors file"); });
  });
}

std::string safetensors::printHeader(
    std::span<const std::pair<std::string, uint64_t>> tensors) {
  json header = json::object();
  uint64_t offset = 0;
  for (const auto &[name, size] : tensors) {
    if (name == kMetadata)
      fail("the name '", name, "' is reserved");
    header[name] = {{"dtype", "U8"},
                    {"shape", json::array({size})},
                    {"data_offsets", {offset, offset + size}}};
    offset += size;
  }
  std::string text = header.dump();
  // Other readers map the file, and prefer its data to be aligned.
  while (text.size() % kPrefixSize != 0)
    text += ' ';
  std::string prefix;
  for (size_t byte = 0; byte < kPrefixSize; ++byte)
    prefix += char(uint64_t(text.size()) >> (8 * byte));
  return prefix + text;
}
