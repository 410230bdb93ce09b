//===- Elements.cpp - Single elements as text -----------------------------===//
//
// The tool does not link LLVM, so it has no `APFloat`. The standard library
// reads a float as a double. The C++ compiler converts that to f32, and the
// code here to the rest.
//
//===----------------------------------------------------------------------===//

#include "Elements.h"
#include "Support/Error.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <compare>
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
  auto found = std::ranges::find(kFormats, type, &Float8::type);
  return found == kFormats.end() ? nullptr : &*found;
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
// 16-bit floats
//===----------------------------------------------------------------------===//

/// Rounds to nearest even. A bf16 is the upper half of an f32: it has the same
/// exponents, and 7 bits after the point.
static uint16_t roundToBF16(double value) {
  if (std::isnormal(value)) {
    double step = std::ldexp(1, std::max(std::ilogb(value), -126) - 7);
    value = std::nearbyint(value / step) * step;
  }
  return std::bit_cast<uint32_t>(float(value)) >> 16;
}

/// An f16 has 10 bits after the point, and exponents from -14 on.
constexpr int kF16MantissaBits = 10, kF16MinExponent = -14;
constexpr uint16_t kF16Sign = 0x8000, kF16Infinity = 0x7c00, kF16NaN = 0x7e00;

/// Rounds to nearest even.
static uint16_t roundToF16(double value) {
  uint16_t sign = std::signbit(value) ? kF16Sign : 0;
  if (!std::isfinite(value))
    return sign | (std::isnan(value) ? kF16NaN : kF16Infinity);
  int exponent = std::max(std::ilogb(value), kF16MinExponent);
  // The leading 1 of a normal number, and any carry from rounding, add to the
  // exponent's field.
  int bits = ((exponent - kF16MinExponent) << kF16MantissaBits) +
             int(std::nearbyint(
                 std::ldexp(std::abs(value), kF16MantissaBits - exponent)));
  return sign | std::min<int>(bits, kF16Infinity);
}

static double decodeF16(uint16_t bits) {
  double sign = bits & kF16Sign ? -1 : 1;
  int magnitude = bits & ~kF16Sign;
  if (magnitude >= kF16Infinity)
    return std::copysign(magnitude == kF16Infinity ? INFINITY : NAN, sign);
  int scale = std::max((magnitude >> kF16MantissaBits) - 1, 0);
  return sign * std::ldexp(magnitude - (scale << kF16MantissaBits),
                           scale + kF16MinExponent - kF16MantissaBits);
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

/// Returns the double nearest to the decimal number, infinity or NaN that is
/// the whole of `text`. `from_chars` would not do: it gives no value for a
/// number that underflows.
static std::optional<double> parseDouble(const std::string &text) {
  // `strtod` would read `0x3f80` as 16256, where MLIR reads it as bits.
  if (text.empty() || text.find_first_of("xX") != std::string::npos)
    return std::nullopt;
  char *end = nullptr;
  double value = std::strtod(text.c_str(), &end);
  if (end != text.c_str() + text.size())
    return std::nullopt;
  return value;
}

/// Returns the digits of a decimal number, from the first to the last that is
/// not zero: `105` for `-0.01050e7`.
static std::string getDigits(std::string_view number) {
  std::string digits;
  for (char character : number.substr(0, number.find_first_of("eE")))
    if (character >= (digits.empty() ? '1' : '0') && character <= '9')
      digits += character;
  return digits.substr(0, digits.find_last_not_of('0') + 1);
}

/// Compares the magnitude of the decimal number `text` with that of `nearest`,
/// which is finite and the double nearest to it.
static std::strong_ordering compareExactly(std::string_view text,
                                           double nearest) {
  // No double has more significant digits than this.
  constexpr int kMaxDigits = 767;
  std::array<char, kMaxDigits + 16> buffer{};
  char *end = std::to_chars(buffer.data(), buffer.data() + buffer.size(),
                            nearest, std::chars_format::scientific, kMaxDigits)
                  .ptr;
  std::string given = getDigits(text), exact = getDigits({buffer.data(), end});
  // The two are so close that their exponents differ only if a power of ten is
  // between them, as for 9.99 and 10.
  if (given.starts_with('9') && exact.starts_with('1'))
    return std::strong_ordering::less;
  if (given.starts_with('1') && exact.starts_with('9'))
    return std::strong_ordering::greater;
  return given <=> exact;
}

/// Returns `text` as a double that rounds to any narrower float as the exact
/// number does. The nearest double does not: it may be a tie of the narrower
/// type although the number is just beside that tie. So this *rounds to odd*:
/// of the doubles on both sides of the number, it takes the one whose last bit
/// is set. That is never a tie, zero or infinity.
///
/// It does not ask `strtod` to round up and down, since only some C libraries
/// obey the rounding mode there.
static std::optional<double> parseToOdd(const std::string &text) {
  std::optional<double> nearest = parseDouble(text);
  if (!nearest || std::isnan(*nearest))
    return nearest;
  auto bits = std::bit_cast<uint64_t>(*nearest);
  if (bits % 2 == 1 || getDigits(text).empty())
    return nearest;
  // Of two doubles with one sign, the larger in magnitude has the larger bits.
  std::strong_ordering order = std::isinf(*nearest)
                                   ? std::strong_ordering::less
                                   : compareExactly(text, *nearest);
  return std::bit_cast<double>(bits + std::is_gt(order) - std::is_lt(order));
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
    bits = roundToF16(*value);
  else if (type == ElementType::BF16)
    bits = roundToBF16(*value);
  else if (type == ElementType::F32)
    bits = std::bit_cast<uint32_t>(float(*value));
  else
    bits = std::bit_cast<uint64_t>(parseDouble(text).value_or(0));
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
    return decodeF16(uint16_t(bits));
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
