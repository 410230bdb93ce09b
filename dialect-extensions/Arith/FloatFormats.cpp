//===- FloatFormats.cpp - Small floats in software ------------------------===//
//
// Vulkan has no conversions for bf16 or the 8-bit floats, and leaves the
// rounding of those that it has to the device. This file converts between f32
// and every narrower format that APFloat describes, and from f64 to f32, in any
// rounding mode, by integer arithmetic on the bits.
//
// The *code* of a number is its bit pattern without the sign. Consecutive codes
// are consecutive numbers, across exponents too. So rounding is an addition and
// a right shift of the f32's bits, and a carry out of the fraction moves on to
// the next exponent by itself.
//
//===----------------------------------------------------------------------===//

#include "Arith/ArithPatterns.h"

using namespace mlir;
using namespace mlir::tospirv;
using arith::RoundingMode;

constexpr unsigned kF32FractionBits = 23;
constexpr int kF32Bias = 127;
constexpr uint32_t kF32Infinity = 0x7f800000;
constexpr uint32_t kF32NaN = 0x7fc00000;
constexpr uint32_t kF32MagnitudeMask = 0x7fffffff;
constexpr double kF32LeastSubnormal = 0x1p-149;
constexpr double kF32LeastNormal = 0x1p-126;

namespace {
/// A signed format, described relative to f32.
struct Format {
  explicit Format(FloatType type) {
    const llvm::fltSemantics &semantics = type.getFloatSemantics();
    width = type.getWidth();
    signBit = 1U << (width - 1);
    dropped = kF32FractionBits + 1 - APFloat::semanticsPrecision(semantics);
    leastExponent = APFloat::semanticsMinExponent(semantics) + kF32Bias;
    largest = APFloat::getLargest(semantics).bitcastToAPInt().getZExtValue();
    if (APFloat::semanticsHasNaN(semantics))
      nan = APFloat::getQNaN(semantics).bitcastToAPInt().getZExtValue();
  }

  /// The FNUZ formats have no -0: they use its bit pattern as their only NaN.
  bool hasNegativeZero() const { return nan != signBit; }

  unsigned width;
  uint32_t signBit;
  /// How many fraction bits fewer than f32 it has.
  unsigned dropped;
  /// The exponent field, in f32, of its least normal number.
  unsigned leastExponent;
  /// The code of its largest finite number. The next code is infinity if the
  /// format has one, and otherwise NaN if it has that.
  uint32_t largest;
  std::optional<uint32_t> nan;
};
} // namespace

static Expr asF32(const Expr &bits) {
  return bits.to<arith::BitcastOp>(bits.getBuilder().getF32Type());
}

Expr tospirv::decodeFloat(const Expr &bits, FloatType type) {
  if (isa<Float8E8M0FNUType>(type)) {
    // This format is an exponent alone, with no sign. Its least value, 2^-127,
    // is subnormal in f32.
    Expr power = bits.eq(0).select(1U << (kF32FractionBits - 1),
                                   bits << kF32FractionBits);
    return asF32(bits.eq(0xff).select(kF32NaN, power));
  }
  Format format(type);
  // A format with the exponent range of f32, such as bf16, is its upper bits.
  if (format.leastExponent == 1)
    return asF32(bits << format.dropped);

  Expr code = bits & (format.signBit - 1);
  Expr aligned = code << format.dropped;
  Expr result = aligned + ((format.leastExponent - 1) << kF32FractionBits);
  // A subnormal number is its code times the least subnormal. That product is a
  // normal f32, so the device cannot flush it to zero.
  double least =
      APFloat::getSmallest(type.getFloatSemantics()).convertToDouble();
  Expr subnormal =
      code.to<arith::UIToFPOp>(bits.getBuilder().getF32Type()) * least;
  result =
      (aligned < (1U << kF32FractionBits)).select(subnormal.getBits(), result);
  if (!format.hasNegativeZero())
    result = bits.eq(format.signBit).select(kF32NaN, result);
  else if (format.nan)
    result = (code > format.largest).select(aligned | kF32Infinity, result);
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

/// Returns the absolute value, as an f64, of the f32 that has `bits`. Callers
/// compare it with the f64 that the f32 was narrowed from. It must be rebuilt
/// from the bits, because Mesa removes a narrowing that is directly widened
/// again.
static Expr getMagnitude(const Expr &bits) {
  Type f64 = bits.getBuilder().getF64Type();
  Expr code = bits & kF32MagnitudeMask;
  // The device may flush a subnormal f32 when it extends it. So that is
  // computed as its code times the least subnormal.
  return (code < (1U << kF32FractionBits))
      .select(code.to<arith::UIToFPOp>(f64) * kF32LeastSubnormal,
              asF32(code).convert(f64));
}

/// Returns the bits of the f64 `value` rounded toward zero to f32, and whether
/// that is inexact. The device's own conversion gives one of the two neighbors
/// of `value`. If that is the one further from zero, this steps back by a code.
static std::pair<Expr, Expr> chopToF32(const Expr &value) {
  Expr either = value.convert(value.getBuilder().getF32Type());
  // `afn` says that either neighbor will do. Without it `expandNarrowing` would
  // expand this conversion in its turn, without end.
  Value(either).getDefiningOp<arith::TruncFOp>().setFastmath(
      arith::FastMathFlags::afn);
  Expr bits = either.getBits();
  Expr size = bits.isNegative().select(-value, value);
  // The device may flush a subnormal result, so its code is computed directly.
  Expr subnormal = (size * (1 / kF32LeastSubnormal))
                       .to<arith::FPToUIOp>(bits.getElementType());
  bits = (size < kF32LeastNormal)
             .select((bits & ~kF32MagnitudeMask) | subnormal, bits);
  Expr rounded = getMagnitude(bits);
  Expr overshot = rounded > size;
  return {bits - overshot.resize(32), overshot | (rounded < size)};
}

/// Rounds the f64 `value` to f32 in `mode`, and returns the bits. It rounds
/// toward zero, and adds one to the code if `mode` asks for the other neighbor.
static Expr encodeF32(const Expr &value, RoundingMode mode) {
  auto [bits, isInexact] = chopToF32(value);
  if (!isNearest(mode))
    return bits + (isInexact & roundsOutward(bits, mode)).resize(32);
  // The neighbors of `value`. Past the largest finite f32, IEEE 754 rounds as
  // if the next number were 2^128.
  Expr inner = getMagnitude(bits);
  Expr outer = (bits & kF32MagnitudeMask)
                   .eq(kF32Infinity - 1)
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
    // Rounding twice to nearest can be wrong. Rounding to odd first, which sets
    // the last bit of an inexact result, keeps the second rounding correct.
    auto [chopped, isInexact] = chopToF32(value);
    return chopped | isInexact.resize(32);
  }();
  Expr magnitude = bits & kF32MagnitudeMask;

  if (isa<Float8E8M0FNUType>(type)) {
    // With no mode given, this takes the exponent and drops the fraction, as
    // the microscaling formats ask.
    return shiftAndRound(magnitude, bits.like(kF32FractionBits), magnitude,
                         givenMode.value_or(RoundingMode::toward_zero))
        .apply<arith::MinUIOp>(0xff);
  }

  Format format(type);
  Expr code = [&] {
    if (format.leastExponent == 1)
      return shiftAndRound(magnitude, bits.like(format.dropped), bits, mode);
    // For a result that is normal, change the exponent's bias to the format's
    // and drop the extra fraction bits. For a subnormal one, the subtraction
    // leaves just the significand, which moves one more place for each step
    // that its exponent is too low.
    Expr exponent = (magnitude >> kF32FractionBits)
                        .apply<arith::MaxUIOp>(1)
                        .apply<arith::MinUIOp>(format.leastExponent);
    Expr shift = bits.like(format.dropped + format.leastExponent) - exponent;
    // A significand has 24 bits, so any longer shift rounds as this one does.
    // The limit keeps the amount below 32, where a shift is undefined.
    constexpr int kMaxShift = 26;
    return shiftAndRound(magnitude - ((exponent - 1) << kF32FractionBits),
                         shift.apply<arith::MinUIOp>(kMaxShift), bits, mode);
  }();

  // Too large a number gets the code after the largest, if that is infinity or
  // NaN. It stays at the largest otherwise, or if it is rounded toward zero.
  Expr limit = bits.like(format.largest + (format.nan ? 1 : 0));
  if (!isNearest(mode))
    limit = (roundsOutward(bits, mode) | magnitude.eq(kF32Infinity))
                .select(limit, format.largest);
  if (format.leastExponent != 1)
    code = code.apply<arith::MinUIOp>(limit);
  if (format.nan)
    code = (magnitude > kF32Infinity).select(*format.nan, code);
  Expr result = code | ((bits >> (32 - format.width)) & format.signBit);
  return format.hasNegativeZero() ? result : code.eq(0).select(code, result);
}
