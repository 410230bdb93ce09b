//===- Elements.cpp - Single elements as text -----------------------------===//
//
// The tool does not link LLVM, so it has no `APFloat`. The standard library
// reads a float as a double. The C++ compiler converts that to f32 and f16, and
// the code here to the rest.
//
//===----------------------------------------------------------------------===//

#include "Elements.h"
#include "Support/Error.h"

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>
#include <cstdlib>
#include <cstring>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;
using bundle::ElementType;

//===----------------------------------------------------------------------===//
// 8-bit floats
//===----------------------------------------------------------------------===//

namespace {
/// Which bit patterns of a format are not finite numbers.
enum class Specials : uint8_t {
  /// Those with the largest exponent, which are the infinities and NaN.
  IEEE,
  /// Only that whose exponent and mantissa are all ones, which is NaN.
  AllOnes,
  /// Only that of the negative zero, which is NaN.
  NegativeZero,
};

/// An 8-bit float format. Each has a sign bit, an exponent and a mantissa,
/// except `f8E8M0FNU`, which is all exponent.
struct Float8 {
  ElementType type;
  int mantissaBits;
  int bias;
  Specials specials;

  bool hasSign() const { return mantissaBits != 0; }
  unsigned getMagnitudeMask() const { return hasSign() ? 0x7f : 0xff; }
  double decode(unsigned bits) const;
  /// Rounds to the nearest value, and ties to even. Returns nothing if `value`
  /// is out of the format's range.
  std::optional<uint64_t> encode(double value) const;
};
} // namespace

static const Float8 *getFloat8(ElementType type) {
  static constexpr auto kFormats = std::to_array<Float8>({
      {ElementType::F8E5M2, 2, 15, Specials::IEEE},
      {ElementType::F8E4M3, 3, 7, Specials::IEEE},
      {ElementType::F8E3M4, 4, 3, Specials::IEEE},
      {ElementType::F8E4M3FN, 3, 7, Specials::AllOnes},
      {ElementType::F8E5M2FNUZ, 2, 16, Specials::NegativeZero},
      {ElementType::F8E4M3FNUZ, 3, 8, Specials::NegativeZero},
      {ElementType::F8E4M3B11FNUZ, 3, 11, Specials::NegativeZero},
      {ElementType::F8E8M0FNU, 0, 127, Specials::AllOnes},
  });
  const auto *found = std::ranges::find(kFormats, type, &Float8::type);
  return found == kFormats.end() ? nullptr : found;
}

double Float8::decode(unsigned bits) const {
  unsigned magnitude = bits & getMagnitudeMask(), one = 1U << mantissaBits;
  unsigned exponent = magnitude / one, mantissa = magnitude % one;
  double sign = magnitude == bits ? 1 : -1;
  if ((specials == Specials::AllOnes && magnitude == getMagnitudeMask()) ||
      (specials == Specials::NegativeZero && bits == 0x80))
    return NAN;
  if (specials == Specials::IEEE && exponent == getMagnitudeMask() / one)
    return mantissa == 0 ? sign * INFINITY : NAN;
  if (exponent == 0 && hasSign())
    return sign * std::ldexp(mantissa, 1 - bias - mantissaBits);
  return sign * std::ldexp(one + mantissa, int(exponent) - bias - mantissaBits);
}

std::optional<uint64_t> Float8::encode(double value) const {
  if (std::isnan(value))
    return specials == Specials::NegativeZero ? 0x80 : getMagnitudeMask();
  if (!hasSign() && value <= 0)
    return std::nullopt;
  // Without the sign, a larger bit pattern is a larger number. So search for
  // the largest that is not above the value, which rounds toward zero.
  double size = std::abs(value);
  unsigned bits = 0;
  while (bits < getMagnitudeMask() && decode(bits + 1) <= size)
    ++bits;
  if (double below = decode(bits); below < size) {
    // Round up from the middle of the gap to the next value. That gap is
    // computed, since the next bit pattern may be infinity or NaN.
    double step =
        bits == 0
            ? decode(1) - below
            : std::ldexp(1, std::max(std::ilogb(below), hasSign() - bias) -
                                mantissaBits);
    double middle = below + step / 2;
    if (size > middle || (size == middle && bits % 2 == 1))
      ++bits;
    if (bits > getMagnitudeMask() || !std::isfinite(decode(bits)))
      return std::nullopt;
  }
  bool hasNoSuchZero = bits == 0 && specials == Specials::NegativeZero;
  return std::signbit(value) && !hasNoSuchZero ? bits | 0x80 : bits;
}

//===----------------------------------------------------------------------===//
// Parsing
//===----------------------------------------------------------------------===//

/// MLIR's integers are signless, so this takes the signed and the unsigned
/// range: an i8 may be from -128 to 255.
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

/// Returns the decimal number, infinity or NaN that is the whole of `text`,
/// rounded in the given `mode` of <cfenv>. `from_chars` would not do: it only
/// rounds to nearest, and gives no value for a number that underflows.
static std::optional<double> parseDouble(const std::string &text, int mode) {
  // `strtod` would read `0x3f80` as 16256, where MLIR reads it as bits.
  if (text.empty() || text.find_first_of("xX") != std::string::npos)
    return std::nullopt;
  char *end = nullptr;
  std::fesetround(mode);
  double value = std::strtod(text.c_str(), &end);
  std::fesetround(FE_TONEAREST);
  if (end != text.c_str() + text.size())
    return std::nullopt;
  return value;
}

/// Returns `text` as a double that rounds to any narrower float as the exact
/// number does. The nearest double does not: it may be a tie of the narrower
/// type although the number is just beside that tie. So this *rounds to odd*:
/// of the doubles on both sides of the number, it takes the one whose last bit
/// is set. That is never a tie, zero or infinity.
static std::optional<double> parseToOdd(const std::string &text) {
  std::optional<double> below = parseDouble(text, FE_DOWNWARD);
  if (!below || std::bit_cast<uint64_t>(*below) % 2 == 1)
    return below;
  return parseDouble(text, FE_UPWARD);
}

/// Rounds to nearest even. A bf16 is the upper half of an f32: it has the same
/// exponents, and 7 bits after the point.
static uint16_t roundToBF16(double value) {
  if (std::isnormal(value)) {
    double step = std::ldexp(1, std::max(std::ilogb(value), -126) - 7);
    value = std::nearbyint(value / step) * step;
  }
  return std::bit_cast<uint32_t>(float(value)) >> 16;
}

/// Returns the bits of the float of `type` that is nearest to `text`.
static std::optional<uint64_t> parseFloat(const std::string &text,
                                          ElementType type) {
  std::optional<double> value = parseToOdd(text);
  if (!value)
    return std::nullopt;
  if (const Float8 *format = getFloat8(type))
    return format->encode(*value);
  uint64_t bits = 0;
  if (type == ElementType::F16)
    bits = std::bit_cast<uint16_t>(_Float16(*value));
  else if (type == ElementType::BF16)
    bits = roundToBF16(*value);
  else if (type == ElementType::F32)
    bits = std::bit_cast<uint32_t>(float(*value));
  else
    bits = std::bit_cast<uint64_t>(parseDouble(text, FE_TONEAREST).value_or(0));
  std::optional<double> rounded =
      decodeFloat(std::as_bytes(std::span(&bits, 1)), type);
  if (std::isinf(rounded.value_or(0)) != std::isinf(*value))
    return std::nullopt;
  return bits;
}

/// Returns the bits of a value of any type that is not complex, or nothing if
/// `text` is no such value. A finite number that would round to infinity is
/// not.
static std::optional<uint64_t> parseScalar(std::string_view text,
                                           ElementType type) {
  if (getFloat8(type))
    return parseFloat(std::string(text), type);
  if (type != getSignless(type) && text.starts_with('-'))
    return std::nullopt;
  switch (type) {
  case ElementType::I1:
    if (text == "true" || text == "True" || text == "1")
      return 1;
    if (text == "false" || text == "False" || text == "0")
      return 0;
    break;
  case ElementType::Index:
    return parseNumber<int32_t>(text);
  case ElementType::F16:
  case ElementType::BF16:
  case ElementType::F32:
  case ElementType::F64:
    return parseFloat(std::string(text), type);
  default:
    return parseInteger(text, 8 * getElementSize(type));
  }
  return std::nullopt;
}

/// Splits a complex number as Python writes it: `1.5`, `2j` or `(1e-3-2j)`.
static std::vector<std::string_view> splitComplex(std::string_view text) {
  if (text.starts_with('(') && text.ends_with(')'))
    text = text.substr(1, text.size() - 2);
  if (!text.ends_with('j'))
    return {text, "0"};
  text.remove_suffix(1);
  for (size_t i = 1; i < text.size(); ++i)
    if ((text[i] == '+' || text[i] == '-') && std::tolower(text[i - 1]) != 'e')
      return {text.substr(0, i), text.substr(i)};
  return {"0", text};
}

void runtime::parseElement(std::string_view text, ElementType type,
                           std::vector<std::byte> &bytes) {
  ElementType partType = getPartType(type);
  for (std::string_view part :
       partType == type ? std::vector{text} : splitComplex(text)) {
    std::optional<uint64_t> bits = parseScalar(part, partType);
    if (!bits)
      fail("'", text, "' is not a value of type ", stringify(type),
           partType == type ? "" : "; write 1+2j, with commas between values");
    for (size_t i = 0; i < getElementSize(partType); ++i)
      bytes.push_back(std::byte(*bits >> 8 * i));
  }
}

//===----------------------------------------------------------------------===//
// Printing
//===----------------------------------------------------------------------===//

template <typename T>
static std::string printNumber(T value) {
  std::array<char, 32> text{};
  return {text.data(),
          std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

static uint64_t getBits(std::span<const std::byte> bytes) {
  uint64_t bits = 0;
  memcpy(&bits, bytes.data(), std::min(bytes.size(), sizeof(bits)));
  return bits;
}

std::optional<double> runtime::decodeFloat(std::span<const std::byte> bytes,
                                           ElementType type) {
  uint64_t bits = getBits(bytes);
  if (const Float8 *format = getFloat8(type))
    return format->decode(bits);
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

std::string runtime::printElement(std::span<const std::byte> bytes,
                                  ElementType type) {
  if (ElementType partType = getPartType(type); partType != type) {
    size_t half = bytes.size() / 2;
    std::string imaginary = printElement(bytes.last(half), partType);
    return concat(printElement(bytes.first(half), partType),
                  imaginary.starts_with('-') ? "" : "+", imaginary, 'j');
  }
  if (std::optional<double> real = decodeFloat(bytes, type))
    return type == ElementType::F64 ? printNumber(*real)
                                    : printNumber(float(*real));
  if (type != getSignless(type))
    return printNumber(getBits(bytes));
  size_t unused = 64 - 8 * bytes.size();
  return printNumber(int64_t(getBits(bytes) << unused) >> unused);
}
