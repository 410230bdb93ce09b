//===- SoftDouble.cpp - f64 in integer arithmetic -------------------------===//
//
// An f64 is a sign bit, an exponent field of 11 bits and a fraction of 52. With
// the sign cleared, the bits are its *magnitude*, and magnitudes are ordered as
// integers are: finite numbers, then infinity, then NaN.
//
// An operation takes its operands apart into exponents and significands,
// computes a few more bits of the result than f64 has, and rounds. Whenever
// nonzero bits are dropped on the way, the lowest bit that is kept is set. This
// *sticky* bit is all that rounding needs to know of them.
//
// The formulas have no branches, so invocations do not diverge: they compute
// the ordinary result for any operands, and select another for zeros,
// infinities and NaN. Exponents are i32, since i64 may be emulated in turn.
//
//===----------------------------------------------------------------------===//

#include "Common/SoftDouble.h"

#include "Common/Rewrites.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>

using namespace mlir;
using namespace mlir::tospirv;
using arith::RoundingMode;

constexpr int fractionBits = 52;
constexpr int bias = 1023;
constexpr uint64_t signBit = 1ULL << 63;
constexpr uint64_t leadingBit = 1ULL << fractionBits;
constexpr uint64_t infinity = 0x7ffULL << fractionBits;
constexpr uint64_t quietNaN = infinity | leadingBit >> 1;

//===----------------------------------------------------------------------===//
// Taking numbers apart, and rounding
//===----------------------------------------------------------------------===//

static Expr widen(const Expr &value) { return value.resize(64); }
static Expr getHighWord(const Expr &x) { return (x >> 32).resize(32); }
static Expr hasSignBit(const Expr &x) { return getHighWord(x).isNegative(); }
static Expr getField(const Expr &x) { return (getHighWord(x) >> 20) & 0x7ff; }
static Expr isFinite(const Expr &x) { return getField(x).ne(0x7ff); }

/// Returns the i64 whose exponent field is the i32 `field`.
static Expr placeField(const Expr &field) { return widen(field << 20) << 32; }

static Expr countLeadingZeros(const Expr &value) {
  return value.apply<math::CountLeadingZerosOp>().resize(32);
}

static Expr withSign(const Expr &magnitude, const Expr &isNegative) {
  return magnitude | isNegative.select(magnitude.like(signBit), 0);
}

/// Shifts `value`, which is below 2^63 or else moves by less than 64 places.
static Expr shiftRightSticky(const Expr &value, const Expr &places) {
  Expr amount = widen(places.apply<arith::MinUIOp>(63));
  Expr kept = value >> amount;
  return kept | widen((kept << amount).ne(value));
}

namespace {
/// The number `significand * 2^(exponent - bias - fractionBits)`.
struct Parts {
  Expr exponent, significand;

  /// A normal number gets its field as the exponent, and its leading bit.
  static Parts of(const Expr &magnitude) {
    Expr exponent = getField(magnitude).apply<arith::MaxUIOp>(1);
    return {exponent, magnitude - placeField(exponent - 1)};
  }

  /// Moves the highest bit of a subnormal number up to `leadingBit`.
  Parts normalize() const {
    Expr places = countLeadingZeros(significand) - (63 - fractionBits);
    return {exponent - places, significand << widen(places)};
  }
};
} // namespace

/// Returns the magnitude with the exponent `exponent`, which is at least 1, and
/// the significand `extended`, which has ten more bits to round away. Its
/// leading bit is bit 62, or lower if the result is subnormal.
static Expr roundExtended(const Expr &exponent, const Expr &extended) {
  Expr significand = (extended + 0x1ff + ((extended >> 10) & 1)) >> 10;
  // The leading bit adds one to the field, and a carry out of it another.
  return (exponent > 0x7fe)
      .select(infinity, placeField(exponent - 1) + significand);
}

/// The same for an exponent of any sign, with the leading bit at bit 62.
static Expr roundOrUnderflow(const Expr &exponent, const Expr &extended) {
  Expr least = exponent.apply<arith::MaxSIOp>(1);
  return roundExtended(least, shiftRightSticky(extended, least - exponent));
}

/// The same for a product or a quotient. Its leading bit is bit 61, which
/// `exponent` stands for, or the one above.
static Expr roundProduct(const Expr &exponent, const Expr &extended) {
  Expr carry = getHighWord(extended) >> 30;
  return roundOrUnderflow(exponent + carry,
                          carry.eq(0).select(extended << 1, extended));
}

/// Returns the normalized `parts`, rounded, with the sign of `x`. If `x` is
/// zero, infinite or NaN, returns `x` instead.
static Expr rescale(const Expr &x, const Parts &parts) {
  Expr size = roundOrUnderflow(parts.exponent, parts.significand << 10);
  return (isFinite(x) & soft::abs(x).ne(0)).select(soft::copySign(size, x), x);
}

Expr soft::abs(const Expr &x) { return x & ~signBit; }
Expr soft::negate(const Expr &x) { return x ^ signBit; }
Expr soft::isNaN(const Expr &x) { return abs(x) > infinity; }
Expr soft::isInf(const Expr &x) { return abs(x).eq(infinity); }

Expr soft::copySign(const Expr &size, const Expr &sign) {
  return abs(size) | (sign & signBit);
}

Expr soft::ldexp(const Expr &x, const Expr &power) {
  Parts parts = Parts::of(abs(x)).normalize();
  return rescale(x, {parts.exponent + power, parts.significand});
}

std::pair<Expr, Expr> soft::frexp(const Expr &x) {
  auto [exponent, significand] = Parts::of(abs(x)).normalize();
  return {copySign(significand + (bias - 2) * leadingBit, x),
          exponent - (bias - 1)};
}

//===----------------------------------------------------------------------===//
// Sums and products
//===----------------------------------------------------------------------===//

Expr soft::add(const Expr &x, const Expr &y) {
  Expr isSwapped = abs(x) < abs(y);
  Expr larger = isSwapped.select(y, x), smaller = isSwapped.select(x, y);
  Expr subtracts = hasSignBit(x ^ y);
  Parts a = Parts::of(abs(larger)), b = Parts::of(abs(smaller));

  // The leading bit is at bit 61, which leaves room for a carry.
  Expr first = a.significand << 9;
  Expr second = shiftRightSticky(b.significand << 9, a.exponent - b.exponent);
  Expr sum = subtracts.select(first - second, first + second);
  Expr places = (countLeadingZeros(sum) - 1).apply<arith::MinUIOp>(a.exponent);
  Expr size = roundExtended(a.exponent + 1 - places, sum << widen(places));

  Expr cancels = sum.eq(0);
  Expr finite = cancels.select(x & y & signBit, copySign(size, larger));
  return isFinite(larger).select(finite, cancels.select(quietNaN, larger));
}

namespace {
/// An integer of 128 bits, in two i64.
struct Long {
  Expr high, low;

  /// Multiplies numbers below 2^63, so that the middle digit cannot overflow.
  static Long product(const Expr &a, const Expr &b) {
    Expr aLow = a & UINT32_MAX, aHigh = a >> 32;
    Expr bLow = b & UINT32_MAX, bHigh = b >> 32;
    Expr last = aLow * bLow;
    Expr middle = aHigh * bLow + aLow * bHigh + (last >> 32);
    return {aHigh * bHigh + (middle >> 32),
            (middle << 32) | (last & UINT32_MAX)};
  }
  static Long select(const Expr &condition, const Long &a, const Long &b) {
    return {condition.select(a.high, b.high), condition.select(a.low, b.low)};
  }

  Long operator+(const Long &other) const {
    Expr sum = low + other.low;
    return {high + other.high + widen(sum < low), sum};
  }
  Long negateIf(const Expr &condition) const {
    return select(condition, {-high - widen(low.ne(0)), -low}, *this);
  }

  /// Shifts a number below 2^127 by any amount.
  Long shiftRightSticky(const Expr &places) const {
    Long near =
        select(places > 63, {high.like(0), high | widen(low.ne(0))}, *this);
    Expr rest = places.apply<arith::MinUIOp>(127) & 63;
    return {near.high >> widen(rest), ::shiftRightSticky(near.low, rest) |
                                          (near.high << 1 << widen(rest ^ 63))};
  }
};
} // namespace

Expr soft::multiply(const Expr &x, const Expr &y) {
  Expr isSwapped = abs(x) < abs(y);
  Expr larger = abs(isSwapped.select(y, x));
  Expr smaller = abs(isSwapped.select(x, y));
  // If the larger factor is subnormal too, the product is zero in any case.
  Parts a = Parts::of(larger), b = Parts::of(smaller).normalize();
  auto [high, low] = Long::product(a.significand << 10, b.significand << 10);
  Expr size = roundProduct(a.exponent + b.exponent - bias,
                           (high << 1) | widen(low.ne(0)));

  Expr isZero = smaller.eq(0);
  size = isFinite(larger).select(isZero.select(0, size),
                                 isZero.select(quietNaN, larger));
  return copySign(size, x ^ y);
}

Expr soft::fma(const Expr &x, const Expr &y, const Expr &z) {
  Parts a = Parts::of(abs(x)).normalize(), b = Parts::of(abs(y)).normalize();
  Parts c = Parts::of(abs(z)).normalize();
  Expr productSign = x ^ y, subtracts = hasSignBit(productSign ^ z);
  Expr isProductZero = abs(x).eq(0) | abs(y).eq(0);

  // Each term's exponent stands for its bit 124. That of a zero is below all
  // others, so that the other term is never shifted to meet it.
  constexpr int zeroExponent = -4 * bias;
  Long product = Long::product(a.significand << 10, b.significand << 10);
  Long addend{c.significand << 8, z.like(0)};
  Expr productExponent =
      isProductZero.select(zeroExponent, a.exponent + b.exponent - bias);
  Expr addendExponent = abs(z).eq(0).select(zeroExponent, c.exponent);

  Expr gap = productExponent - addendExponent;
  Expr addendLeads = gap.isNegative();
  Long sum = Long::select(addendLeads, addend, product) +
             Long::select(addendLeads, product, addend)
                 .shiftRightSticky(addendLeads.select(-gap, gap))
                 .negateIf(subtracts);
  Expr isReversed = hasSignBit(sum.high);
  sum = sum.negateIf(isReversed);
  Expr isNegative = hasSignBit(addendLeads.select(z, productSign)) ^ isReversed;
  Expr exponent = addendLeads.select(addendExponent, productExponent);

  // The high half cancels only where the terms were within a few places of
  // each other. The last bit of the low half is zero then.
  Expr isSmall = sum.high.eq(0);
  sum = Long::select(isSmall, {sum.low >> 1, z.like(0)}, sum);
  exponent = isSmall.select(exponent - 63, exponent);
  Expr places = countLeadingZeros(sum.high) - 1;
  Expr extended = (sum.high << widen(places)) |
                  (sum.low >> 1 >> widen(places ^ 63)) |
                  widen((sum.low << widen(places)).ne(0));
  Expr finite = sum.high.eq(0).select(
      productSign & z & signBit,
      withSign(roundOrUnderflow(exponent + 2 - places, extended), isNegative));

  Expr isInvalid =
      isNaN(x) | isNaN(y) | isNaN(z) | isProductZero | (isInf(z) & subtracts);
  return (isFinite(x) & isFinite(y))
      .select(
          isFinite(z).select(finite, z),
          isInvalid.select(quietNaN, copySign(z.like(infinity), productSign)));
}

//===----------------------------------------------------------------------===//
// Quotients and roots
//
// Both are found a digit at a time, as on paper. A digit is estimated in f32
// from the remainder, which is exact. Vulkan's error bounds keep an estimate
// within 2^-20 of the truth, and it is scaled down by more than that. So a
// digit is never too large, the next one makes up for what it lacks, and only
// the last needs correcting.
//===----------------------------------------------------------------------===//

/// Returns `value / 2^dropped`, which is below 2^31, as an f32.
static Expr estimate(const Expr &value, int dropped) {
  return (value >> dropped)
      .resize(32)
      .to<arith::SIToFPOp>(value.getBuilder().getF32Type());
}

static Expr toDigit(const Expr &real) {
  return widen(real.to<arith::FPToSIOp>(real.getBuilder().getI32Type()));
}

namespace {
/// Divides remainders that are less than twice a normalized significand by it.
class Divisor {
public:
  static constexpr int digitBits = 14;

  /// Setting the leading bit keeps the estimates finite where it was zero.
  explicit Divisor(const Expr &significand)
      : value(significand | leadingBit), reciprocal(estimate(value, dropped)) {
    reciprocal =
        reciprocal.like(std::ldexp(1 - 0x1p-17, digitBits)) / reciprocal;
  }

  /// Returns `rest * 2^digitBits / value`, less at most 1.3.
  Expr getDigit(const Expr &rest) const {
    return toDigit(estimate(rest, dropped) * reciprocal);
  }

  Expr value;

private:
  static constexpr int dropped = 23;
  Expr reciprocal;
};
} // namespace

Expr soft::divide(const Expr &x, const Expr &y) {
  Parts a = Parts::of(abs(x)).normalize(), b = Parts::of(abs(y)).normalize();
  Divisor divisor(b.significand);
  Expr rest = a.significand, quotient = x.like(0);
  for (int bits = 0; bits < 56; bits += Divisor::digitBits) {
    Expr digit = divisor.getDigit(rest);
    quotient = (quotient << Divisor::digitBits) + digit;
    // Both terms overflow, but their difference does not.
    rest = (rest << Divisor::digitBits) - digit * divisor.value;
  }
  quotient = quotient + widen(rest >= divisor.value);
  Expr isInexact = rest.ne(0) & rest.ne(divisor.value);
  Expr size = roundProduct(a.exponent - b.exponent + (bias - 1),
                           (quotient << 6) | widen(isInexact));

  Expr isHuge = isInf(x) | abs(y).eq(0), isZero = isInf(y) | abs(x).eq(0);
  size = isHuge.select(infinity, isZero.select(0, size));
  return (isNaN(x) | isNaN(y) | (isHuge & isZero))
      .select(quietNaN, copySign(size, x ^ y));
}

Expr soft::remainder(const Expr &x, const Expr &y) {
  Parts a = Parts::of(abs(x)).normalize(), b = Parts::of(abs(y)).normalize();
  Expr isDefined = isFinite(x) & abs(y).ne(0) & (abs(y) <= infinity);
  Expr isLarge = isDefined & (abs(x) >= abs(y));
  Divisor divisor(b.significand);

  // The quotient has as many bits as the exponents are apart.
  Expr rest = buildWhile(
      {a.significand, isLarge.select(a.exponent - b.exponent, 0)},
      [](ArrayRef<Expr> state) { return state[1].ne(0); },
      [&](ArrayRef<Expr> state) -> SmallVector<Expr> {
        Expr bits = state[1].apply<arith::MinUIOp>(Divisor::digitBits);
        Expr digit = divisor.getDigit(state[0]) >>
                     widen(bits.like(Divisor::digitBits) - bits);
        return {(state[0] << widen(bits)) - digit * divisor.value,
                state[1] - bits};
      })[0];
  rest = (rest >= divisor.value).select(rest - divisor.value, rest);

  Expr reduced = rest.eq(0).select(
      x & signBit, rescale(x, Parts{b.exponent, rest}.normalize()));
  return isLarge.select(reduced, isDefined.select(x, quietNaN));
}

Expr soft::sqrt(const Expr &x) {
  // With an even exponent, the radicand is `square / 2^52`, in [1, 4).
  Parts parts = Parts::of(abs(x)).normalize();
  Expr power = parts.exponent - bias;
  Expr square = (parts.significand | leadingBit) << widen(power & 1);
  Expr radicand = estimate(square, 23) * 0x1p-29;
  Expr reciprocal = radicand.apply<math::RsqrtOp>() * (1 - 0x1p-18);

  // `root` has `bits` bits after the point, and is short by less than 2.
  constexpr int digitBits = 13;
  int bits = 16;
  Expr root = toDigit(radicand * reciprocal * std::ldexp(1, bits));
  auto getRest = [&] {
    int places = 2 * bits - fractionBits;
    return (places < 0 ? square >> -places : square << places) - root * root;
  };
  for (; bits < 55; bits += digitBits) {
    // What the root lacks is about the remainder over twice the root.
    int dropped = std::max(bits - 28, 0);
    Expr digit = toDigit(estimate(getRest(), dropped) * reciprocal *
                         std::ldexp(0.5, dropped + digitBits - bits));
    root = (root << digitBits) + digit;
  }
  Expr rest = getRest(), step = (root << 1) | 1;
  root = root + widen(rest >= step);
  Expr size = roundExtended(power.apply<arith::ShRSIOp>(1) + bias,
                            (root << 7) | widen(rest.ne(0) & rest.ne(step)));

  return (x > signBit)
      .select(quietNaN, (isFinite(x) & abs(x).ne(0)).select(size, x));
}

//===----------------------------------------------------------------------===//
// Conversions
//===----------------------------------------------------------------------===//

static bool isNearest(RoundingMode mode) {
  return mode == RoundingMode::to_nearest_even ||
         mode == RoundingMode::to_nearest_away;
}

/// Returns whether a directed `mode` moves `x` away from zero.
static Expr roundsOutward(const Expr &x, RoundingMode mode) {
  Expr isNegative = hasSignBit(x);
  if (mode == RoundingMode::toward_zero)
    return isNegative.like(0);
  return mode == RoundingMode::downward ? isNegative : isNegative ^ 1;
}

/// Drops the last `places` bits of `size`, which has the sign of `x`.
static Expr shiftRightRounding(const Expr &size, const Expr &places,
                               const Expr &x, RoundingMode mode) {
  Expr mask = (size.like(1) << places) - 1;
  if (!isNearest(mode))
    return (size + roundsOutward(x, mode).select(mask, 0)) >> places;
  Expr winsTie = mode == RoundingMode::to_nearest_away ? size.like(1)
                                                       : (size >> places) & 1;
  return (size + ((mask + winsTie) >> 1)) >> places;
}

Expr soft::roundToWhole(const Expr &x, RoundingMode mode) {
  Expr size = abs(x), field = getField(x);
  Expr places = widen((field.like(bias + fractionBits) - field)
                          .apply<arith::MaxSIOp>(0)
                          .apply<arith::MinSIOp>(fractionBits));
  // A carry out of the fraction rightly goes into the exponent.
  Expr whole = shiftRightRounding(size, places, x, mode) << places;

  constexpr uint64_t one = bias * leadingBit, half = one - leadingBit;
  Expr reachesOne = [&] {
    if (!isNearest(mode))
      return roundsOutward(x, mode) & size.ne(0);
    return mode == RoundingMode::to_nearest_away ? size >= half : size > half;
  }();
  return copySign(
      (field < bias).select(reachesOne.select(x.like(one), 0), whole), x);
}

Expr soft::fromInteger(const Expr &integer, bool isSigned) {
  unsigned width = integer.getWidth() <= 32 ? 32 : 64;
  Expr value = integer.resize(width, isSigned);
  Expr size = isSigned ? value.isNegative().select(-value, value) : value;
  Expr places = countLeadingZeros(size | 1);
  Expr top = widen(size << places.resize(width));
  Expr exponent = places.like(bias + width - 1) - places;
  Expr magnitude = size.eq(0).select(
      0, width == 32 ? placeField(exponent - 1) + (top << (fractionBits - 31))
                     : roundExtended(exponent, (top >> 1) | (top & 1)));
  return isSigned ? withSign(magnitude, value.isNegative()) : magnitude;
}

Expr soft::toInteger(const Expr &x) {
  Expr field = getField(x);
  Expr places = field.like(bias + 63) - field;
  Expr top = (x << (63 - fractionBits)) | signBit;
  Expr size = (places > 63).select(0, top >> widen(places & 63));
  return hasSignBit(x).select(-size, size);
}

constexpr int f32FractionBits = 23;
constexpr int f32Bias = 127;
constexpr uint32_t f32Infinity = 0x7f800000;
constexpr uint32_t f32SignBit = 0x80000000;

Expr soft::fromF32(const Expr &bits) {
  Expr size = bits & ~f32SignBit;
  // This gives a subnormal number the field 1, and leaves others alone.
  Expr places = (countLeadingZeros(size) - 8).apply<arith::MaxSIOp>(0);
  Expr rebase = (size >= f32Infinity)
                    .select(0x7ff - 0xff, places.like(bias - f32Bias) - places);
  Expr magnitude = (widen(size << places) << (fractionBits - f32FractionBits)) +
                   placeField(size.eq(0).select(0, rebase));
  return withSign(magnitude, bits.isNegative());
}

/// Converts `x` to f32. `round` drops some places of a significand, and
/// `overflows` says whether too large a number becomes infinite.
static Expr narrowToF32(const Expr &x, const Expr &overflows,
                        function_ref<Expr(const Expr &, const Expr &)> round) {
  // Six bits more than f32 has fit a word, with room for a carry.
  constexpr int extra = 6;
  constexpr int dropped = fractionBits - f32FractionBits - extra;
  Parts parts = Parts::of(soft::abs(x));
  Expr extended =
      (parts.significand >> dropped).resize(32) |
      (parts.significand.resize(32) << (32 - dropped)).ne(0).resize(32);
  Expr exponent =
      (parts.exponent - (bias - f32Bias)).apply<arith::MinSIOp>(0xff);
  Expr least = exponent.apply<arith::MaxSIOp>(1);
  Expr places = (least - exponent + extra).apply<arith::MinUIOp>(31);
  Expr size = ((least - 1) << f32FractionBits) + round(extended, places);

  Expr limit = (overflows | soft::isInf(x))
                   .select(size.like(f32Infinity), f32Infinity - 1);
  size = soft::isNaN(x).select(f32Infinity | 1U << (f32FractionBits - 1),
                               size.apply<arith::MinUIOp>(limit));
  return size | (getHighWord(x) & f32SignBit);
}

Expr soft::toF32(const Expr &x, RoundingMode mode) {
  Expr overflows =
      isNearest(mode) ? hasSignBit(x).like(1) : roundsOutward(x, mode);
  return narrowToF32(x, overflows, [&](const Expr &size, const Expr &places) {
    return shiftRightRounding(size, places, x, mode);
  });
}

Expr soft::toOddF32(const Expr &x) {
  return narrowToF32(x, hasSignBit(x).like(0),
                     [](const Expr &size, const Expr &places) {
                       Expr kept = size >> places;
                       return kept | (kept << places).ne(size).resize(32);
                     });
}
