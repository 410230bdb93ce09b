//===- Inline.cpp - Arrays as text ----------------------------------------===//
//
// A printed array reads back with the same values.
//
//===----------------------------------------------------------------------===//

#include "Bundle/Error.h"
#include "HostArray.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;
using bundle::ElementType;

constexpr uint64_t kMaxInlineSize = uint64_t(1) << 30;

/// Returns the number that is the whole of `text`.
template <typename T>
static std::optional<T> parseNumber(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-"))
    text.remove_prefix(1);
  T value{};
  const char *end = text.data() + text.size();
  auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end)
    return std::nullopt;
  return value;
}

/// Integers have no sign, so both readings of the bits are in range.
static std::optional<uint64_t> parseInteger(std::string_view text,
                                            unsigned bits) {
  uint64_t max = UINT64_MAX >> (64 - bits);
  if (auto value = parseNumber<uint64_t>(text); value && *value <= max)
    return value;
  if (auto value = parseNumber<int64_t>(text);
      value && *value < 0 && ~uint64_t(*value) <= max / 2)
    return value;
  return std::nullopt;
}

/// A bf16 is the upper half of an f32.
static uint16_t roundToBF16(float value) {
  auto bits = std::bit_cast<uint32_t>(value);
  return (std::isnan(value) ? bits : bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

/// Returns the element's bits.
static std::optional<uint64_t> parseElement(std::string_view text,
                                            ElementType type) {
  switch (type) {
  case ElementType::I1:
    if (text == "true" || text == "1")
      return 1;
    if (text == "false" || text == "0")
      return 0;
    break;
  case ElementType::Index:
    return parseNumber<int32_t>(text);
  case ElementType::F16:
    if (auto value = parseNumber<double>(text);
        value && std::isinf(*value) == std::isinf(double(_Float16(*value))))
      return std::bit_cast<uint16_t>(_Float16(*value));
    break;
  case ElementType::BF16:
    if (auto value = parseNumber<float>(text);
        value &&
        std::isinf(*value) == ((roundToBF16(*value) & 0x7fff) == 0x7f80))
      return roundToBF16(*value);
    break;
  case ElementType::F32:
    if (auto value = parseNumber<float>(text))
      return std::bit_cast<uint32_t>(*value);
    break;
  case ElementType::F64:
    if (auto value = parseNumber<double>(text))
      return std::bit_cast<uint64_t>(*value);
    break;
  default:
    return parseInteger(text, 8 * getElementSize(type));
  }
  return std::nullopt;
}

template <typename T>
static std::string printNumber(T value) {
  std::array<char, 32> text{};
  return {text.data(),
          std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

uint64_t HostArray::getBits(size_t position) const {
  size_t size = getElementSize(type);
  uint64_t bits = 0;
  memcpy(&bits, &bytes[position * size], size);
  return bits;
}

std::optional<double> HostArray::getFloat(size_t position) const {
  uint64_t bits = getBits(position);
  switch (type) {
  case ElementType::F16:
    return double(std::bit_cast<_Float16>(uint16_t(bits)));
  case ElementType::BF16:
    return std::bit_cast<float>(uint32_t(bits << 16));
  case ElementType::F32:
    return std::bit_cast<float>(uint32_t(bits));
  case ElementType::F64:
    return std::bit_cast<double>(bits);
  default:
    return std::nullopt;
  }
}

static std::string printElement(const HostArray &array, size_t position) {
  if (std::optional<double> real = array.getFloat(position))
    return array.type == ElementType::F64 ? printNumber(*real)
                                          : printNumber(float(*real));
  unsigned unused = 64 - 8 * getElementSize(array.type);
  return printNumber(int64_t(array.getBits(position) << unused) >> unused);
}

static HostArray parseType(std::string_view text) {
  HostArray array;
  for (std::string_view rest = text;;) {
    if (std::optional<ElementType> type = bundle::symbolizeElementType(rest)) {
      array.type = *type;
      return array;
    }
    size_t x = rest.find('x');
    auto size = parseNumber<int64_t>(rest.substr(0, x));
    if (!size || x == std::string_view::npos)
      fail("'", text, "' is not a type such as 2x3xf32 or index");
    array.shape.push_back(*size);
    rest.remove_prefix(x + 1);
  }
}

HostArray runtime::parseInline(std::string_view text) {
  size_t equals = text.find('=');
  if (equals == std::string_view::npos)
    fail("expected a type, '=' and values");
  HostArray array = parseType(text.substr(0, equals));
  size_t size = getElementSize(array.type);
  uint64_t count = countElements(array.shape);
  if (count * size > kMaxInlineSize)
    fail("an inline array may have at most ", kMaxInlineSize, " bytes");

  constexpr std::string_view kSeparators = ", \t\r\n";
  std::vector<uint64_t> elements;
  for (size_t end = equals + 1;;) {
    size_t start =
        std::min(text.find_first_not_of(kSeparators, end), text.size());
    if (std::ranges::count(text.substr(end, start - end), ',') >
        (elements.empty() ? 0 : 1))
      fail("a value is missing before a comma");
    if (start == text.size())
      break;
    std::string_view word =
        text.substr(start, text.find_first_of(kSeparators, start) - start);
    std::optional<uint64_t> element = parseElement(word, array.type);
    if (!element)
      fail("'", word, "' is not a value of type ", stringify(array.type));
    elements.push_back(*element);
    end = start + word.size();
  }
  if (elements.size() != count && elements.size() != 1)
    fail("expected ", count, " values, or one for all, but found ",
         elements.size());

  array.bytes.resize(count * size);
  for (size_t i = 0; i < count; ++i)
    memcpy(&array.bytes[i * size], &elements[i % elements.size()], size);
  return array;
}

std::string runtime::printInline(const HostArray &array, size_t maxElements) {
  std::string text = formatType(array.shape, array.type) + "=";
  for (size_t i = 0; i < array.size(); ++i) {
    if (i == maxElements)
      return text + ",...";
    text.append(i == 0 ? "" : ",").append(printElement(array, i));
  }
  return text;
}
