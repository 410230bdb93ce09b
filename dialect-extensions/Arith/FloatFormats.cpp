//===- FloatFormats.cpp - Small floats in software ------------------------===//
//
// Conversions between f32 and every narrower format that APFloat describes, in
// integer arithmetic. Vulkan leaves the rounding of its own conversions to the
// device, and has none for bf16 or the 8-bit formats.
//
//===----------------------------------------------------------------------===//

#include "Arith/ArithPatterns.h"

using namespace mlir;
using namespace mlir::tospirv;
using arith::RoundingMode;

constexpr unsigned f32Fraction = 23;
constexpr int f32Bias = 127;
constexpr uint32_t f32Infinity = 0x7f800000;
constexpr uint32_t f32NaN = 0x7fc00000;
constexpr uint32_t f32Magnitude = 0x7fffffff;
constexpr double f32Least = 0x1p-149;
constexpr double f32LeastNormal = 0x1p-126;

namespace {
/// A signed format, described relative to f32.
struct Format {
  explicit Format(FloatType type) {
    const llvm::fltSemantics &semantics = type.getFloatSemantics();
    width = type.getWidth();
    signBit = 1U << (width - 1);
    dropped = f32Fraction + 1 - APFloat::semanticsPrecision(semantics);
    leastExponent = APFloat::semanticsMinExponent(semantics) + f32Bias;
    largest = APFloat::getLargest(semantics).bitcastToAPInt().getZExtValue();
    if (APFloat::semanticsHasNaN(semantics))
      nan = APFloat::getQNaN(semantics).bitcastToAPInt().getZExtValue();
  }

  /// In the FNUZ formats, the code of -0 is the only NaN.
  bool hasNegativeZero() const { return nan != signBit; }

  unsigned width;
  uint32_t signBit;
  /// How many fraction bits fewer than f32 it has.
  unsigned dropped;
  /// The exponent field, in f32, of its least normal number.
  unsigned leastExponent;
  /// The code of its largest finite number. The next is infinity, or else NaN.
  uint32_t largest;
  std::optional<uint32_t> nan;
};
} // namespace

static Expr asF32(const Expr &bits) {
  return bits.to<arith::BitcastOp>(bits.getBuilder().getF32Type());
}

Expr tospirv::decodeFloat(const Expr &bits, FloatType type) {
  if (isa<Float8E8M0FNUType>(type)) {
    // A bare exponent. Its least value is subnormal in f32.
    Expr power =
        bits.eq(0).select(1U << (f32Fraction - 1), bits << f32Fraction);
    return asF32(bits.eq(0xff).select(f32NaN, power));
  }
  Format format(type);
  if (format.leastExponent == 1)
    return asF32(bits << format.dropped);

  Expr code = bits & (format.signBit - 1);
  Expr aligned = code << format.dropped;
  Expr result = aligned + ((format.leastExponent - 1) << f32Fraction);
  // Subnormals are scaled integers, so no f32 subnormal is there to be flushed.
  double least =
      APFloat::getSmallest(type.getFloatSemantics()).convertToDouble();
  Expr subnormal =
      code.to<arith::UIToFPOp>(bits.getBuilder().getF32Type()) * least;
  result = (aligned < (1U << f32Fraction)).select(subnormal.getBits(), result);
  if (!format.hasNegativeZero())
    result = bits.eq(format.signBit).select(f32NaN, result);
  else if (format.nan)
    result = (code > format.largest).select(aligned | f32Infinity, result);
  return asF32(result | ((bits & format.signBit) << (32 - format.width)));
}

/// Returns whether a directed `mode` moves a value away from zero.
static Expr roundsOutward(const Expr &bits, RoundingMode mode) {
  if (mode == RoundingMode::toward_zero)
    return bits.isNegative().like(0);
  return mode == RoundingMode::downward
             ? bits.isNegative()
             : bits.compare(arith::CmpIPredicate::sge, 0);
}

static bool isNearest(RoundingMode mode) {
  return mode == RoundingMode::to_nearest_even ||
         mode == RoundingMode::to_nearest_away;
}

/// Shifts `magnitude` right, rounding as `mode` says for the sign of `bits`.
static Expr shiftAndRound(const Expr &magnitude, const Expr &shift,
                          const Expr &bits, RoundingMode mode) {
  Expr unit = shift.like(1) << shift;
  if (!isNearest(mode))
    return (magnitude + roundsOutward(bits, mode).select(unit - 1, 0)) >> shift;
  Expr bias = unit >> 1;
  if (mode == RoundingMode::to_nearest_even)
    bias = bias - 1 + ((magnitude >> shift) & 1);
  return (magnitude + bias) >> shift;
}

/// Returns the absolute value, as an f64, of the f32 that has `bits`. Going by
/// the bits matters: Mesa drops a narrowing that is directly widened again.
static Expr getMagnitude(const Expr &bits) {
  Type f64 = bits.getBuilder().getF64Type();
  Expr code = bits & f32Magnitude;
  // A conversion may flush a subnormal, but that is also a scaled integer.
  return (code < (1U << f32Fraction))
      .select(code.to<arith::UIToFPOp>(f64) * f32Least,
              asF32(code).convert(f64));
}

/// Returns the bits of the f64 `value` rounded toward zero to f32, and whether
/// that is inexact, whichever way the device's own conversion rounds.
static std::pair<Expr, Expr> chopToF32(const Expr &value) {
  Expr either = value.convert(value.getBuilder().getF32Type());
  Value(either).getDefiningOp<arith::TruncFOp>().setFastmath(
      arith::FastMathFlags::afn);
  Expr bits = either.getBits();
  Expr size = bits.isNegative().select(-value, value);
  Expr subnormal =
      (size * (1 / f32Least)).to<arith::FPToUIOp>(bits.getElementType());
  bits =
      (size < f32LeastNormal).select((bits & ~f32Magnitude) | subnormal, bits);
  Expr rounded = getMagnitude(bits);
  Expr overshot = rounded > size;
  return {bits - overshot.resize(32), overshot | (rounded < size)};
}

static Expr encodeF32(const Expr &value, RoundingMode mode) {
  auto [bits, isInexact] = chopToF32(value);
  if (!isNearest(mode))
    return bits + (isInexact & roundsOutward(bits, mode)).resize(32);
  Expr inner = getMagnitude(bits);
  Expr outer = (bits & f32Magnitude)
                   .eq(f32Infinity - 1)
                   .select(0x1p128, getMagnitude(bits + 1));
  Expr middle = (inner + outer) * 0.5;
  Expr size = bits.isNegative().select(-value, value);
  Expr goesOut = mode == RoundingMode::to_nearest_away
                     ? size >= middle
                     : (size > middle) | (size.eq(middle) & bits.resize(1));
  return bits + (isInexact & goesOut).resize(32);
}

Expr tospirv::encodeFloat(const Expr &value, FloatType type,
                          std::optional<RoundingMode> givenMode) {
  RoundingMode mode = givenMode.value_or(RoundingMode::to_nearest_even);
  if (type.isF32())
    return encodeF32(value, mode);

  Expr bits = [&] {
    if (value.getWidth() <= 32)
      return value.convert(value.getBuilder().getF32Type()).getBits();
    // Rounding to odd first keeps the second rounding correct.
    auto [chopped, isInexact] = chopToF32(value);
    return chopped | isInexact.resize(32);
  }();
  Expr magnitude = bits & f32Magnitude;

  if (isa<Float8E8M0FNUType>(type)) {
    // By default this takes the exponent, as the microscaling formats ask.
    return shiftAndRound(magnitude, bits.like(f32Fraction), magnitude,
                         givenMode.value_or(RoundingMode::toward_zero))
        .apply<arith::MinUIOp>(0xff);
  }

  Format format(type);
  Expr code = [&] {
    if (format.leastExponent == 1)
      return shiftAndRound(magnitude, bits.like(format.dropped), bits, mode);
    // Rebase the exponent. Below the normal range this leaves the significand
    // alone, to be shifted further; past 26 places every mode is decided.
    Expr exponent = (magnitude >> f32Fraction)
                        .apply<arith::MaxUIOp>(1)
                        .apply<arith::MinUIOp>(format.leastExponent);
    Expr shift = bits.like(format.dropped + format.leastExponent) - exponent;
    return shiftAndRound(magnitude - ((exponent - 1) << f32Fraction),
                         shift.apply<arith::MinUIOp>(26), bits, mode);
  }();

  Expr limit = bits.like(format.largest + (format.nan ? 1 : 0));
  if (!isNearest(mode))
    limit = (roundsOutward(bits, mode) | magnitude.eq(f32Infinity))
                .select(limit, format.largest);
  if (format.leastExponent != 1)
    code = code.apply<arith::MinUIOp>(limit);
  if (format.nan)
    code = (magnitude > f32Infinity).select(*format.nan, code);
  Expr result = code | ((bits >> (32 - format.width)) & format.signBit);
  return format.hasNegativeZero() ? result : code.eq(0).select(code, result);
}
