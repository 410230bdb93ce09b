//===- Npy.cpp - NumPy's file format --------------------------------------===//
//
// A .npy file is a magic string, a version, the length of a header, the header,
// and the elements. The header is a Python literal:
//
//   {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
//
// This reads versions 1 to 3, in either byte order and either element order. It
// writes version 1, little-endian and row-major.
//
//===----------------------------------------------------------------------===//

#include "HostArray.h"
#include "Support/Error.h"

#include <algorithm>
#include <charconv>
#include <cstring>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;
using bundle::ElementType;

constexpr std::string_view kMagic = "\x93NUMPY";
/// About the most that version 1 can hold. Only arrays of records, which are
/// refused anyway, need more.
constexpr size_t kMaxHeaderSize = size_t(1) << 16;
/// The format pads the header so that the elements start at a multiple of this.
constexpr size_t kHeaderAlignment = 64;
/// `readBytes` starts with this many bytes, and grows by this factor: a large
/// one, because each step copies all that has been read.
constexpr size_t kFirstReadSize = size_t(1) << 20, kReadGrowth = 4;

namespace {
struct NumpyType {
  ElementType type;
  /// Its spelling in a header, without the byte order.
  std::string_view code;
  /// Its spelling in Python, as the argument of `astype`.
  std::string_view name;
};
} // namespace

/// The types that NumPy lacks come from the package ml_dtypes, and are saved as
/// raw bytes (`V`), except that `float8_e5m2` may also be `f1`. Where a type
/// has two entries, the first is written.
constexpr auto kTypes = std::to_array<NumpyType>({
    {ElementType::I1, "b1", "bool"},
    {ElementType::I8, "i1", "'int8'"},
    {ElementType::I16, "i2", "'int16'"},
    {ElementType::I32, "i4", "'int32'"},
    {ElementType::I64, "i8", "'int64'"},
    {ElementType::UI8, "u1", "'uint8'"},
    {ElementType::UI16, "u2", "'uint16'"},
    {ElementType::UI32, "u4", "'uint32'"},
    {ElementType::UI64, "u8", "'uint64'"},
    {ElementType::F16, "f2", "'float16'"},
    {ElementType::F32, "f4", "'float32'"},
    {ElementType::F64, "f8", "'float64'"},
    {ElementType::ComplexF32, "c8", "'complex64'"},
    {ElementType::ComplexF64, "c16", "'complex128'"},
    {ElementType::ComplexF16, "V4", ""},
    {ElementType::BF16, "V2", "ml_dtypes.bfloat16"},
    {ElementType::F8E4M3FN, "V1", "ml_dtypes.float8_e4m3fn"},
    {ElementType::F8E5M2, "V1", "ml_dtypes.float8_e5m2"},
    {ElementType::F8E5M2, "f1", "ml_dtypes.float8_e5m2"},
    {ElementType::F8E4M3, "V1", "ml_dtypes.float8_e4m3"},
    {ElementType::F8E3M4, "V1", "ml_dtypes.float8_e3m4"},
    {ElementType::F8E5M2FNUZ, "V1", "ml_dtypes.float8_e5m2fnuz"},
    {ElementType::F8E4M3FNUZ, "V1", "ml_dtypes.float8_e4m3fnuz"},
    {ElementType::F8E4M3B11FNUZ, "V1", "ml_dtypes.float8_e4m3b11fnuz"},
    {ElementType::F8E8M0FNU, "V1", "ml_dtypes.float8_e8m0fnu"},
});

/// An `index` is saved as int64.
static const NumpyType &getNumpyType(ElementType type) {
  return *std::ranges::find(
      kTypes, type == ElementType::Index ? ElementType::I64 : type,
      &NumpyType::type);
}

std::string runtime::getNumpyConversion(ElementType type) {
  if (type == ElementType::ComplexF16)
    return ".astype('complex64').view('float32').astype('float16').view('V4')";
  return concat(".astype(", getNumpyType(type).name, ")");
}

namespace {

/// The Python dictionary at the start of a file.
class Header {
public:
  Header(std::string_view text, ElementType wanted)
      : rest(text), wanted(wanted) {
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
    for (const NumpyType &known : kTypes)
      if (code == known.code && (!type || known.type == wanted))
        type = known.type;
    if (!type)
      fail("its elements are '", description,
           "', not numbers of a type that a program can take; convert the "
           "array with ",
           getNumpyConversion(wanted), " before saving it");
  }

  int64_t parseSize() {
    int64_t size = 0;
    auto [end, error] =
        std::from_chars(rest.data(), rest.data() + rest.size(), size);
    if (error != std::errc())
      reject();
    rest.remove_prefix(end - rest.data());
    // Python 2 wrote long integers with this suffix.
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
  ElementType wanted;
};

} // namespace

/// Reads `size` bytes. The size comes from the file, and may be false, so
/// memory is allocated only as bytes arrive.
static std::vector<std::byte> readBytes(const ByteSource &source, size_t size) {
  std::vector<std::byte> bytes;
  while (bytes.size() < size) {
    size_t done = bytes.size();
    size_t next = std::min(size, std::max(kReadGrowth * done, kFirstReadSize));
    bytes.reserve(next);
    bytes.resize(next);
    if (source(std::span(bytes).subspan(done)) != next - done)
      fail("it is cut short");
  }
  return bytes;
}

static Header readHeader(const ByteSource &source, ElementType wanted) {
  std::string start(kMagic.size() + 2, '\0');
  size_t count = source(std::as_writable_bytes(std::span(start)));
  if (start.starts_with("PK"))
    fail("it is a zip archive, as a .npz file is; give each array as a .npy "
         "file of its own, from numpy.save or by unzipping the .npz file");
  if (count != start.size() || !start.starts_with(kMagic))
    fail("it is not a .npy file; write it with numpy.save");
  unsigned version = uint8_t(start[kMagic.size()]);
  if (version < 1 || version > 3)
    fail("it has version ", version, " of the .npy format, not 1 to 3");

  uint32_t size = 0;
  std::vector<std::byte> bytes = readBytes(source, version == 1 ? 2 : 4);
  memcpy(&size, bytes.data(), bytes.size());
  if (size > kMaxHeaderSize)
    fail("its header is over the limit of ", kMaxHeaderSize, " bytes");
  bytes = readBytes(source, size);
  return Header({reinterpret_cast<const char *>(bytes.data()), bytes.size()},
                wanted);
}

/// Returns the bytes of `array`, which is in column-major order, in row-major.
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

HostArray runtime::parseNpy(const ByteSource &source, ElementType wanted) {
  Header header = readHeader(source, wanted);
  HostArray array{header.type.value(), header.shape.value(), {}};
  array.bytes = readBytes(source, countElements(array.shape) *
                                      getElementSize(array.type));
  ptrdiff_t size = getElementSize(getPartType(array.type));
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
  std::string text = concat(
      "{'descr': '", getElementSize(array.type) == 1 ? '|' : '<',
      getNumpyType(array.type).code, "', 'fortran_order': False, 'shape': (",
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
