//===- SoftDouble.cpp - f64 in integer arithmetic -------------------------===//
//
// IEEE 754 arithmetic for targets without Float64, on the bits of the numbers.
//
// An f64 is a sign bit, an exponent field of 11 bits and a fraction of 52. Its
// significand is the fraction with the implicit leading bit put back. With the
// sign cleared, the bits are its *magnitude*, and magnitudes are ordered as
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

#include "ConvertToSPIRV/Rewrites.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>

using namespace mlir;
using namespace mlir::tospirv;
using arith::RoundingMode;

constexpr int kFractionBits = 52;
constexpr int kBias = 1023;
constexpr uint64_t kSignBit = 1ULL << 63;
/// The implicit bit of a normal number's significand, just above the fraction.
constexpr uint64_t kLeadingBit = 1ULL << kFractionBits;
constexpr uint64_t kInfinity = 0x7ffULL << kFractionBits;
constexpr uint64_t kQuietNaN = kInfinity | kLeadingBit >> 1;

//===----------------------------------------------------------------------===//
// Taking numbers apart, and rounding
//===----------------------------------------------------------------------===//

static Expr widen(const Expr &value) { return value.resize(64); }
static Expr getHighWord(const Expr &x) { return (x >> 32).resize(32); }
static Expr hasSignBit(const Expr &x) { return getHighWord(x).isNegative(); }
/// Returns the exponent field, as an i32.
static Expr getField(const Expr &x) { return (getHighWord(x) >> 20) & 0x7ff; }
static Expr isFinite(const Expr &x) { return getField(x).ne(0x7ff); }

/// Returns the i64 whose exponent field is the i32 `field`.
static Expr placeField(const Expr &field) { return widen(field << 20) << 32; }

static Expr countLeadingZeros(const Expr &value) {
  return value.apply<math::CountLeadingZerosOp>().resize(32);
}

static Expr withSign(const Expr &magnitude, const Expr &isNegative) {
  return magnitude | isNegative.select(magnitude.like(kSignBit), 0);
}

/// Shifts `value` right by the i32 `places`, and sets the sticky bit if nonzero
/// bits are lost. A shift by 64 or more is poison, so the amount is clamped to
/// 63. That is right only if `value` is below 2^63, or `places` below 64.
static Expr shiftRightSticky(const Expr &value, const Expr &places) {
  Expr amount = widen(places.apply<arith::MinUIOp>(63));
  Expr kept = value >> amount;
  return kept | widen((kept << amount).ne(value));
}

namespace {
/// The number `significand * 2^(exponent - 1023 - 52)`.
struct Parts {
  Expr exponent, significand;

  /// Takes a magnitude apart. A normal number has its field as the exponent,
  /// and gains the leading bit. A subnormal one has the exponent 1, and no such
  /// bit.
  static Parts of(const Expr &magnitude) {
    Expr exponent = getField(magnitude).apply<arith::MaxUIOp>(1);
    return {exponent, magnitude - placeField(exponent - 1)};
  }

  /// Shifts the significand of a subnormal number up until its highest bit is
  /// the leading bit. The exponent may then be zero or negative.
  Parts normalize() const {
    Expr places = countLeadingZeros(significand) - (63 - kFractionBits);
    return {exponent - places, significand << widen(places)};
  }
};
} // namespace

/// Rounds to nearest even, and returns the magnitude of the result. `exponent`
/// is at least 1. `extended` is a significand with ten more bits at the low
/// end, so its leading bit is bit 62, or lower if the result is subnormal.
static Expr roundExtended(const Expr &exponent, const Expr &extended) {
  // Adding just under a half, plus the last bit that is kept, sends a tie to
  // the even neighbor.
  Expr significand = (extended + 0x1ff + ((extended >> 10) & 1)) >> 10;
  // The significand is added to the field, not masked. So its leading bit adds
  // one to the field, and a carry out of the rounding adds another.
  return (exponent > 0x7fe)
      .select(kInfinity, placeField(exponent - 1) + significand);
}

/// Like `roundExtended`, for an exponent of any sign. The leading bit must be
/// bit 62. An exponent below 1 gives a subnormal number or zero.
static Expr roundOrUnderflow(const Expr &exponent, const Expr &extended) {
  Expr least = exponent.apply<arith::MaxSIOp>(1);
  return roundExtended(least, shiftRightSticky(extended, least - exponent));
}

/// Like `roundOrUnderflow`, for a product or a quotient of significands, which
/// lies within a factor of 4. Its leading bit is either bit 61, in which case
/// `exponent` is the result's, or bit 62.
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

Expr soft::abs(const Expr &x) { return x & ~kSignBit; }
Expr soft::negate(const Expr &x) { return x ^ kSignBit; }
Expr soft::isNaN(const Expr &x) { return abs(x) > kInfinity; }
Expr soft::isInf(const Expr &x) { return abs(x).eq(kInfinity); }

Expr soft::copySign(const Expr &size, const Expr &sign) {
  return abs(size) | (sign & kSignBit);
}

Expr soft::ldexp(const Expr &x, const Expr &power) {
  Parts parts = Parts::of(abs(x)).normalize();
  return rescale(x, {parts.exponent + power, parts.significand});
}

std::pair<Expr, Expr> soft::frexp(const Expr &x) {
  auto [exponent, significand] = Parts::of(abs(x)).normalize();
  return {copySign(significand + (kBias - 2) * kLeadingBit, x),
          exponent - (kBias - 1)};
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
  // Bring the leading bit to bit 62, but stop where the result is subnormal.
  Expr places = (countLeadingZeros(sum) - 1).apply<arith::MinUIOp>(a.exponent);
  Expr size = roundExtended(a.exponent + 1 - places, sum << widen(places));

  // An exact zero is -0 only if both operands are. If the larger operand is not
  // finite it is the result, except that opposite infinities cancel to NaN.
  Expr cancels = sum.eq(0);
  Expr finite = cancels.select(x & y & kSignBit, copySign(size, larger));
  return isFinite(larger).select(finite, cancels.select(kQuietNaN, larger));
}

namespace {
/// An integer of 128 bits, in two i64.
struct Long {
  Expr high, low;

  /// Long multiplication in digits of 32 bits. Both factors must be below 2^63,
  /// so that the sum for the middle digit cannot overflow.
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

  /// Shifts a number below 2^127 right by any amount, keeping a sticky bit.
  Long shiftRightSticky(const Expr &places) const {
    // Move by a whole half if need be, and then by the rest. The bits that
    // cross between the halves move by `64 - rest` in two steps, since a shift
    // by 64 is poison; `rest ^ 63` is `63 - rest`.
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
  // Only the smaller factor needs normalizing: if the larger is subnormal too,
  // the product underflows to zero in any case.
  Parts a = Parts::of(larger), b = Parts::of(smaller).normalize();
  auto [high, low] = Long::product(a.significand << 10, b.significand << 10);
  Expr size = roundProduct(a.exponent + b.exponent - kBias,
                           (high << 1) | widen(low.ne(0)));

  Expr isZero = smaller.eq(0);
  size = isFinite(larger).select(isZero.select(0, size),
                                 isZero.select(kQuietNaN, larger));
  return copySign(size, x ^ y);
}

Expr soft::fma(const Expr &x, const Expr &y, const Expr &z) {
  Parts a = Parts::of(abs(x)).normalize(), b = Parts::of(abs(y)).normalize();
  Parts c = Parts::of(abs(z)).normalize();
  Expr productSign = x ^ y, subtracts = hasSignBit(productSign ^ z);
  Expr isProductZero = abs(x).eq(0) | abs(y).eq(0);

  // The exact product and the addend are placed in 128 bits, each with an
  // exponent that belongs to bit 124. The term with the smaller exponent is
  // then shifted right to align them. A zero is given an exponent below that of
  // any product, so that it is always the one to be shifted.
  constexpr int kZeroExponent = -4 * kBias;
  Long product = Long::product(a.significand << 10, b.significand << 10);
  Long addend{c.significand << 8, z.like(0)};
  Expr productExponent =
      isProductZero.select(kZeroExponent, a.exponent + b.exponent - kBias);
  Expr addendExponent = abs(z).eq(0).select(kZeroExponent, c.exponent);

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

  // Normalize the sum. If its whole high half has cancelled, first move it up
  // by 63 places. That loses no bit: it happens only if the terms were within a
  // few places of each other, and then the last bit of the low half is zero.
  Expr isSmall = sum.high.eq(0);
  sum = Long::select(isSmall, {sum.low >> 1, z.like(0)}, sum);
  exponent = isSmall.select(exponent - 63, exponent);
  Expr places = countLeadingZeros(sum.high) - 1;
  Expr extended = (sum.high << widen(places)) |
                  (sum.low >> 1 >> widen(places ^ 63)) |
                  widen((sum.low << widen(places)).ne(0));
  Expr finite = sum.high.eq(0).select(
      productSign & z & kSignBit,
      withSign(roundOrUnderflow(exponent + 2 - places, extended), isNegative));

  Expr isInvalid =
      isNaN(x) | isNaN(y) | isNaN(z) | isProductZero | (isInf(z) & subtracts);
  return (isFinite(x) & isFinite(y))
      .select(isFinite(z).select(finite, z),
              isInvalid.select(kQuietNaN,
                               copySign(z.like(kInfinity), productSign)));
}

//===----------------------------------------------------------------------===//
// Quotients and roots
//
// Both are found a digit at a time, as on paper, with digits of 13 or 14 bits.
// Each digit is estimated in f32 from the remainder so far, which is kept
// exactly in integers. Vulkan's error bounds put the relative error of an
// estimate below 2^-20, and the estimate is scaled down by more than that. So a
// digit is never too large and the remainder never negative. Where a digit is
// too small, the next one makes up for it, so only the last needs correcting.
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
/// Estimates the digits of a division by a normalized significand. The
/// remainder that is divided must be less than twice that significand.
class Divisor {
public:
  /// Four such digits give the 53 bits of a significand, and three to round by.
  static constexpr int kDigitBits = 14;

  /// A divisor of zero has no leading bit. Setting it keeps the estimates
  /// finite; the caller discards the result in that case.
  explicit Divisor(const Expr &significand)
      : value(significand | kLeadingBit),
        reciprocal(estimate(value, kDroppedBits)) {
    reciprocal =
        reciprocal.like(std::ldexp(1 - 0x1p-17, kDigitBits)) / reciprocal;
  }

  /// Returns the next digit: `rest / value`, scaled by 2 to the width of a
  /// digit. It is never too large, and too small by at most 1.3.
  Expr getDigit(const Expr &rest) const {
    return toDigit(estimate(rest, kDroppedBits) * reciprocal);
  }

  Expr value;

private:
  /// A remainder has up to 54 bits, and `estimate` takes 31.
  static constexpr int kDroppedBits = 23;
  Expr reciprocal;
};
} // namespace

Expr soft::divide(const Expr &x, const Expr &y) {
  Parts a = Parts::of(abs(x)).normalize(), b = Parts::of(abs(y)).normalize();
  Divisor divisor(b.significand);
  Expr rest = a.significand, quotient = x.like(0);
  for (int bits = 0; bits < 56; bits += Divisor::kDigitBits) {
    Expr digit = divisor.getDigit(rest);
    quotient = (quotient << Divisor::kDigitBits) + digit;
    // Both terms overflow, but their difference does not.
    rest = (rest << Divisor::kDigitBits) - digit * divisor.value;
  }
  // The last digit may be one too small.
  quotient = quotient + widen(rest >= divisor.value);
  Expr isInexact = rest.ne(0) & rest.ne(divisor.value);
  Expr size = roundProduct(a.exponent - b.exponent + (kBias - 1),
                           (quotient << 6) | widen(isInexact));

  Expr isHuge = isInf(x) | abs(y).eq(0), isZero = isInf(y) | abs(x).eq(0);
  size = isHuge.select(kInfinity, isZero.select(0, size));
  return (isNaN(x) | isNaN(y) | (isHuge & isZero))
      .select(kQuietNaN, copySign(size, x ^ y));
}

Expr soft::remainder(const Expr &x, const Expr &y) {
  Parts a = Parts::of(abs(x)).normalize(), b = Parts::of(abs(y)).normalize();
  Expr isDefined = isFinite(x) & abs(y).ne(0) & (abs(y) <= kInfinity);
  Expr isLarge = isDefined & (abs(x) >= abs(y));
  Divisor divisor(b.significand);

  // Divide as above, but keep only the remainder. The whole quotient has as
  // many bits as the exponents are apart. The loop's state is the remainder,
  // and how many of those bits are still to come.
  Expr rest = buildWhile(
      {a.significand, isLarge.select(a.exponent - b.exponent, 0)},
      [](ArrayRef<Expr> state) { return state[1].ne(0); },
      [&](ArrayRef<Expr> state) -> SmallVector<Expr> {
        Expr bits = state[1].apply<arith::MinUIOp>(Divisor::kDigitBits);
        Expr digit = divisor.getDigit(state[0]) >>
                     widen(bits.like(Divisor::kDigitBits) - bits);
        return {(state[0] << widen(bits)) - digit * divisor.value,
                state[1] - bits};
      })[0];
  rest = (rest >= divisor.value).select(rest - divisor.value, rest);

  Expr reduced = rest.eq(0).select(
      x & kSignBit, rescale(x, Parts{b.exponent, rest}.normalize()));
  return isLarge.select(reduced, isDefined.select(x, kQuietNaN));
}

Expr soft::sqrt(const Expr &x) {
  // Halving the exponent needs an even one, so an odd one gives a factor of 2
  // to the significand. The radicand is then `square / 2^52`, in [1, 4).
  Parts parts = Parts::of(abs(x)).normalize();
  Expr power = parts.exponent - kBias;
  Expr square = (parts.significand | kLeadingBit) << widen(power & 1);
  Expr radicand = estimate(square, 23) * 0x1p-29;
  Expr reciprocal = radicand.apply<math::RsqrtOp>() * (1 - 0x1p-18);

  // `root` is a fixed-point number with `bits` bits after the point, and is too
  // small by less than 2 in its last place. A first estimate of 16 bits and
  // three digits give 55: the 52 of a fraction, and three to round by.
  constexpr int kDigitBits = 13;
  int bits = 16;
  Expr root = toDigit(radicand * reciprocal * std::ldexp(1, bits));
  auto getRest = [&] {
    int places = 2 * bits - kFractionBits;
    return (places < 0 ? square >> -places : square << places) - root * root;
  };
  for (; bits < 55; bits += kDigitBits) {
    // Newton's step: the root is too small by about `remainder / (2 * root)`.
    int dropped = std::max(bits - 28, 0);
    Expr digit = toDigit(estimate(getRest(), dropped) * reciprocal *
                         std::ldexp(0.5, dropped + kDigitBits - bits));
    root = (root << kDigitBits) + digit;
  }
  // The root may be one too small. (root + 1)^2 - root^2 is `step`.
  Expr rest = getRest(), step = (root << 1) | 1;
  root = root + widen(rest >= step);
  Expr size = roundExtended(power.apply<arith::ShRSIOp>(1) + kBias,
                            (root << 7) | widen(rest.ne(0) & rest.ne(step)));

  // Bits above those of -0 are a negative number, or a NaN.
  return (x > kSignBit)
      .select(kQuietNaN, (isFinite(x) & abs(x).ne(0)).select(size, x));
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

/// Shifts `size` right by `places`, and rounds in `mode`. `size` is unsigned,
/// so the directed modes take the sign from the f64 `x`.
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
  // How many bits of the fraction lie after the binary point.
  Expr places = widen((field.like(kBias + kFractionBits) - field)
                          .apply<arith::MaxSIOp>(0)
                          .apply<arith::MinSIOp>(kFractionBits));
  // A carry out of the fraction rightly goes into the exponent.
  Expr whole = shiftRightRounding(size, places, x, mode) << places;

  // A magnitude below 1 has no whole bit to round to. It becomes 0 or 1.
  constexpr uint64_t kOne = kBias * kLeadingBit, kHalf = kOne - kLeadingBit;
  Expr reachesOne = [&] {
    if (!isNearest(mode))
      return roundsOutward(x, mode) & size.ne(0);
    return mode == RoundingMode::to_nearest_away ? size >= kHalf : size > kHalf;
  }();
  return copySign(
      (field < kBias).select(reachesOne.select(x.like(kOne), 0), whole), x);
}

Expr soft::fromInteger(const Expr &integer, bool isSigned) {
  unsigned width = integer.getWidth() <= 32 ? 32 : 64;
  Expr value = integer.resize(width, isSigned);
  Expr size = isSigned ? value.isNegative().select(-value, value) : value;
  Expr places = countLeadingZeros(size | 1);
  Expr top = widen(size << places.resize(width));
  Expr exponent = places.like(kBias + width - 1) - places;
  // An integer of 32 bits fits the significand. One of 64 must be rounded.
  Expr magnitude = size.eq(0).select(
      0, width == 32 ? placeField(exponent - 1) + (top << (kFractionBits - 31))
                     : roundExtended(exponent, (top >> 1) | (top & 1)));
  return isSigned ? withSign(magnitude, value.isNegative()) : magnitude;
}

Expr soft::toInteger(const Expr &x) {
  Expr field = getField(x);
  Expr places = field.like(kBias + 63) - field;
  Expr top = (x << (63 - kFractionBits)) | kSignBit;
  Expr size = (places > 63).select(0, top >> widen(places & 63));
  return hasSignBit(x).select(-size, size);
}

constexpr int kF32FractionBits = 23;
constexpr int kF32Bias = 127;
constexpr uint32_t kF32Infinity = 0x7f800000;
constexpr uint32_t kF32SignBit = 0x80000000;

Expr soft::fromF32(const Expr &bits) {
  Expr size = bits & ~kF32SignBit;
  // A subnormal f32 is a normal f64. Shift it up until its exponent field reads
  // 1, and take the shift off the new exponent. Other numbers are not shifted.
  Expr places = (countLeadingZeros(size) - 8).apply<arith::MaxSIOp>(0);
  Expr rebase =
      (size >= kF32Infinity)
          .select(0x7ff - 0xff, places.like(kBias - kF32Bias) - places);
  Expr magnitude =
      (widen(size << places) << (kFractionBits - kF32FractionBits)) +
      placeField(size.eq(0).select(0, rebase));
  return withSign(magnitude, bits.isNegative());
}

/// Converts `x` to the bits of an f32. `round(significand, places)` shifts
/// right and rounds. `overflows` says whether too large a number becomes
/// infinite, or else the largest finite f32.
static Expr narrowToF32(const Expr &x, const Expr &overflows,
                        function_ref<Expr(const Expr &, const Expr &)> round) {
  // The significand is cut to the 24 bits of f32 and six more to round by, the
  // last of them sticky. That fits an i32, with room for a carry.
  constexpr int kExtraBits = 6;
  constexpr int kDroppedBits = kFractionBits - kF32FractionBits - kExtraBits;
  Parts parts = Parts::of(soft::abs(x));
  Expr extended =
      (parts.significand >> kDroppedBits).resize(32) |
      (parts.significand.resize(32) << (32 - kDroppedBits)).ne(0).resize(32);
  Expr exponent =
      (parts.exponent - (kBias - kF32Bias)).apply<arith::MinSIOp>(0xff);
  Expr least = exponent.apply<arith::MaxSIOp>(1);
  Expr places = (least - exponent + kExtraBits).apply<arith::MinUIOp>(31);
  Expr size = ((least - 1) << kF32FractionBits) + round(extended, places);

  Expr limit = (overflows | soft::isInf(x))
                   .select(size.like(kF32Infinity), kF32Infinity - 1);
  size = soft::isNaN(x).select(kF32Infinity | 1U << (kF32FractionBits - 1),
                               size.apply<arith::MinUIOp>(limit));
  return size | (getHighWord(x) & kF32SignBit);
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
