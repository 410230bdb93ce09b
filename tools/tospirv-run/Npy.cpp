//===- Npy.cpp - NumPy's file format --------------------------------------===//
//
// Versions 1 to 3, in either byte order and either element order.
//
//===----------------------------------------------------------------------===//

#include "Bundle/Error.h"
#include "HostArray.h"

#include <algorithm>
#include <charconv>
#include <cstring>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;
using bundle::ElementType;

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kMaxHeaderSize = size_t(1) << 16;
constexpr size_t kHeaderAlignment = 64;

/// The first entry for a type is the one that is written. Integers have no
/// sign in MLIR, and NumPy saves a bfloat16 as two raw bytes.
constexpr std::pair<std::string_view, ElementType> kTypeCodes[] = {
    {"b1", ElementType::I1},  {"i1", ElementType::I8},
    {"i2", ElementType::I16}, {"i4", ElementType::I32},
    {"i8", ElementType::I64}, {"u1", ElementType::I8},
    {"u2", ElementType::I16}, {"u4", ElementType::I32},
    {"u8", ElementType::I64}, {"f2", ElementType::F16},
    {"f4", ElementType::F32}, {"f8", ElementType::F64},
    {"V2", ElementType::BF16}};

namespace {

/// The Python dictionary at the start of a file.
class Header {
public:
  explicit Header(std::string_view text) : rest(text) {
    expect("{");
    parseList("}", [&] { parseEntry(); });
    if (!type || !isFortranOrder || !shape)
      reject();
  }

  std::optional<ElementType> type;
  bool isBigEndian = false;
  std::optional<bool> isFortranOrder;
  std::optional<Shape> shape;

private:
  [[noreturn]] static void reject() { fail("its header is damaged"); }

  bool consume(std::string_view token) {
    rest.remove_prefix(
        std::min(rest.find_first_not_of(" \t\r\n"), rest.size()));
    if (!rest.starts_with(token))
      return false;
    rest.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!consume(token))
      reject();
  }

  void parseList(std::string_view close, const std::function<void()> &parse) {
    while (!consume(close)) {
      parse();
      if (!consume(","))
        return expect(close);
    }
  }

  std::string_view parseString() {
    std::string_view quote = consume("\"") ? "\"" : "'";
    if (quote == "'")
      expect(quote);
    std::string_view text = rest.substr(0, rest.find(quote));
    rest.remove_prefix(text.size());
    expect(quote);
    return text;
  }

  void parseType() {
    if (consume("["))
      fail("it holds records, not numbers");
    std::string_view description = parseString();
    std::string_view code = description;
    isBigEndian = code.starts_with('>');
    if (code.find_first_of("<>|=") == 0)
      code.remove_prefix(1);
    for (auto [known, knownType] : kTypeCodes)
      if (code == known)
        type = knownType;
    if (!type)
      fail("its elements are '", description,
           "', not booleans, integers or floats of up to 64 bits");
  }

  int64_t parseSize() {
    int64_t size = 0;
    auto [end, error] =
        std::from_chars(rest.data(), rest.data() + rest.size(), size);
    if (error != std::errc())
      reject();
    rest.remove_prefix(end - rest.data());
    // Python 2's suffix.
    consume("L");
    return size;
  }

  void parseEntry() {
    std::string_view key = parseString();
    expect(":");
    if (key == "descr") {
      parseType();
    } else if (key == "fortran_order") {
      isFortranOrder = consume("True");
      if (!*isFortranOrder)
        expect("False");
    } else if (key == "shape") {
      expect("(");
      Shape &sizes = shape.emplace();
      parseList(")", [&] { sizes.push_back(parseSize()); });
    } else {
      reject();
    }
  }

  std::string_view rest;
};

} // namespace

/// Grows as bytes arrive, so that a false size in a short file costs nothing.
static std::vector<std::byte> readBytes(const ByteSource &source, size_t size) {
  std::vector<std::byte> bytes;
  while (bytes.size() < size) {
    size_t done = bytes.size();
    size_t next = std::min(size, std::max(4 * done, size_t(1) << 20));
    bytes.reserve(next);
    bytes.resize(next);
    if (source(std::span(bytes).subspan(done)) != next - done)
      fail("it is cut short");
  }
  return bytes;
}

static Header readHeader(const ByteSource &source) {
  std::string start(kMagic.size() + 2, '\0');
  if (source(std::as_writable_bytes(std::span(start))) != start.size() ||
      !start.starts_with(kMagic))
    fail("it is not a .npy file");
  unsigned version = uint8_t(start[kMagic.size()]);
  if (version < 1 || version > 3)
    fail("it has version ", version, " of the .npy format, not 1 to 3");

  uint32_t size = 0;
  std::vector<std::byte> bytes = readBytes(source, version == 1 ? 2 : 4);
  memcpy(&size, bytes.data(), bytes.size());
  if (size > kMaxHeaderSize)
    fail("its header is over the limit of ", kMaxHeaderSize, " bytes");
  bytes = readBytes(source, size);
  return Header({reinterpret_cast<const char *>(bytes.data()), bytes.size()});
}

static std::vector<std::byte> toRowMajor(const HostArray &array) {
  Shape shape = array.shape;
  std::erase(shape, 1);
  size_t elementSize = getElementSize(array.type);
  std::vector<std::byte> result(array.bytes.size());
  for (size_t i = 0; i < result.size() / elementSize; ++i) {
    size_t rest = i;
    size_t position = 0;
    for (int64_t size : shape) {
      position = position * size + rest % size;
      rest /= size;
    }
    memcpy(&result[position * elementSize], &array.bytes[i * elementSize],
           elementSize);
  }
  return result;
}

HostArray runtime::parseNpy(const ByteSource &source) {
  Header header = readHeader(source);
  HostArray array{header.type.value(), header.shape.value(), {}};
  ptrdiff_t size = getElementSize(array.type);
  array.bytes = readBytes(source, countElements(array.shape) * size);
  if (header.isBigEndian)
    for (auto i = array.bytes.begin(); i != array.bytes.end(); i += size)
      std::reverse(i, i + size);
  if (array.type == ElementType::I1)
    for (std::byte &byte : array.bytes)
      byte = std::byte(byte != std::byte(0));
  if (header.isFortranOrder.value())
    array.bytes = toRowMajor(array);
  return array;
}

std::string runtime::printNpyHeader(const HostArray &array) {
  const auto *code = std::ranges::find(
      kTypeCodes, array.type, [](const auto &entry) { return entry.second; });
  std::string text =
      concat("{'descr': '", getElementSize(array.type) == 1 ? '|' : '<',
             code->first, "', 'fortran_order': False, 'shape': (",
             join(array.shape, ", ", std::identity()),
             array.shape.size() == 1 ? "," : "", "), }");
  // The version and the length take two bytes each.
  size_t prefixSize = kMagic.size() + 4;
  size_t size =
      alignTo(prefixSize + text.size() + 1, kHeaderAlignment) - prefixSize;
  if (size > UINT16_MAX)
    fail("an array of rank ", array.shape.size(), " does not fit a .npy file");
  text.resize(size - 1, ' ');
  return concat(kMagic, '\1', '\0', char(size), char(size >> 8), text, '\n');
}
