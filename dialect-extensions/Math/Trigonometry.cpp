//===- Trigonometry.cpp - Circular functions and their inverses -----------===//
//
// Vulkan bounds the error of Sin and Cos only on [-pi, pi], and only to an
// absolute 2^-11. The functions here keep their relative accuracy for every
// finite argument.
//
// `sincos` reduces its argument to [-pi/4, pi/4] in integer arithmetic, and
// sums Taylor series there. The inverse functions are all built on `atan2`.
//
//===----------------------------------------------------------------------===//

#include "Math/Functions.h"

#include <cmath>
#include <numbers>

using namespace mlir;
using namespace mlir::tospirv;
using std::numbers::pi;

/// A long unsigned number, as i32 values with the most significant first.
using Words = SmallVector<SPIRVExpr>;

/// The binary digits of 2 / pi, as many as the largest f64 needs. Three words
/// of zeros come first, since small arguments need digits from before the
/// point.
constexpr uint32_t kTwoOverPi[] = {
    0,          0,          0,          0xa2f9836e, 0x4e441529, 0xfc2757d1,
    0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab, 0xdebbc561, 0xb7246e3a,
    0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e, 0xe88235f5,
    0x2ebb4484, 0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b,
    0xbdf9283b, 0x1ff897ff, 0xde05980f, 0xef2f118b, 0x5a0a6d1f, 0x6d367ecf,
    0x27cb09b7, 0x4f463f66, 0x9e5fea2d, 0x7527bac7, 0xebe5f17b, 0x3d0739f7,
    0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08};

/// Returns `count` words of the digits of 2 / pi, from bit `begin` of the table
/// on. `begin` is known only at run time, and is at most `lastBegin`.
///
/// Indexing the table at run time would need a variable. So it is moved as in a
/// barrel shifter: each bit of `begin` selects whether the words move by that
/// power of two.
static Words getDigits(SPIRVExpr begin, unsigned lastBegin, unsigned count) {
  unsigned lastWord = lastBegin / 32;
  Words words;
  for (uint32_t word : ArrayRef(kTwoOverPi).take_front(lastWord + count + 1))
    words.push_back(begin.like(word));
  for (unsigned step = llvm::bit_floor(lastWord); step != 0; step /= 2) {
    SPIRVExpr stays = (begin & (step * 32)).eq(0);
    size_t kept = std::min<size_t>(words.size(), count + step);
    for (size_t index = 0; index < kept && index + step < words.size(); ++index)
      words[index] = stays.select(words[index], words[index + step]);
    words.truncate(kept);
  }
  // Then shift by what is left, 0 to 31 bits. A shift by 32 is undefined, so
  // the bits from the next word move in two steps.
  SPIRVExpr shift = begin & 31, back = shift ^ 31;
  for (unsigned index = 0; index < count; ++index)
    words[index] = (words[index] << shift) | (words[index + 1] >> 1 >> back);
  words.truncate(count);
  return words;
}

/// Returns the low `b.size()` words of `a * b`.
static Words multiply(const Words &a, const Words &b) {
  Type word = b.front().getType();
  auto pairType = spirv::StructType::get({word, word});
  SPIRVExpr zero = b.front().like(0);
  Words product(b.size(), zero);
  for (auto [place, factor] : llvm::enumerate(llvm::reverse(a))) {
    SPIRVExpr carry = zero;
    for (size_t index = b.size(); index-- > place;) {
      SPIRVExpr term = factor.to<spirv::UMulExtendedOp>(pairType, b[index]);
      SPIRVExpr low = term[0] + carry, high = term[1];
      high = (low < carry).select(high + 1, high);
      SPIRVExpr &sum = product[index - place];
      sum = sum + low;
      carry = place == 0 ? high : (sum < low).select(high + 1, high);
    }
  }
  return product;
}

/// Returns r in [-pi/4, pi/4] and the i32 q such that `x` = q * pi/2 + r modulo
/// 2 pi, for a finite `x` of at least 0.5.
///
/// This is Payne and Hanek's method. q and r are the whole part and the
/// fraction of x * 2/pi, and only the last two bits of q matter. The leading
/// digits of 2 / pi contribute only to higher bits, so they are skipped, and
/// the significand of `x` is multiplied in integers by the few words that
/// follow.
static std::pair<SPIRVExpr, SPIRVExpr> reduce(SPIRVExpr x) {
  unsigned width = x.getWidth();
  auto [rest, exponent] = functions::frexp(x);
  Words significand;
  for (unsigned index = 0; index < width / 32; ++index) {
    rest = rest * 0x1p32;
    significand.push_back(rest.to<spirv::ConvertFToUOp>(x.getWordType()));
    rest = rest - rest.floor();
  }
  // x is the integer `significand` times 2^(exponent - width). Start at the
  // digit that puts the two bits of q at the top of the product. The table has
  // 96 zeros before the point.
  unsigned firstBit = 96 - 2 - width;
  unsigned maxExponent = width == 64 ? 1024 : 128;
  Words product =
      multiply(significand, getDigits(exponent + firstBit,
                                      firstBit + maxExponent, 3 * width / 32));

  // Round to the nearest quadrant. A fraction of one half or more then counts
  // back from the next one: `sign` is all ones, and complements its bits.
  SPIRVExpr quadrant = (product[0] + 0x20000000) >> 30;
  SPIRVExpr sign = (product[0] << 2).apply<spirv::ShiftRightArithmeticOp>(31);
  SPIRVExpr fraction = x.like(0);
  for (size_t index = 2 * width / 32; index-- > 0;) {
    SPIRVExpr word = product[index] ^ sign;
    if (index == 0)
      word = word & 0x3fffffff;
    fraction = fraction * 0x1p-32 + word.to<spirv::ConvertUToFOp>(x.getType());
  }
  fraction = fraction * (0x1p-30 * pi / 2);
  return {sign.eq(0).select(fraction, -fraction), quadrant};
}

std::pair<SPIRVExpr, SPIRVExpr> functions::sincos(SPIRVExpr x) {
  SPIRVExpr size = x.abs();
  SPIRVExpr isSmall = size < pi / 4;
  auto [r, quadrant] = reduce(size);
  r = isSmall.select(size, (size < HUGE_VAL).select(r, NAN));
  quadrant = isSmall.select(0, quadrant);

  constexpr double kMaxSquare = pi * pi / 16;
  SPIRVExpr minusSquare = r * -r;
  SPIRVExpr s = r * series(minusSquare, kMaxSquare,
                           [](int n) { return 1 / factorial(2 * n + 1); });
  SPIRVExpr c = series(minusSquare, kMaxSquare,
                       [](int n) { return 1 / factorial(2 * n); });
  // Each quadrant swaps the sine and the cosine, and negates one of them.
  SPIRVExpr isEven = (quadrant & 1).eq(0);
  SPIRVExpr sine = isEven.select(s, c), cosine = isEven.select(c, s);
  return {((quadrant & 2).eq(0) ^ x.hasSignBit()).select(sine, -sine),
          ((quadrant + 1) & 2).eq(0).select(cosine, -cosine)};
}

SPIRVExpr functions::sin(SPIRVExpr x) { return sincos(x).first; }
SPIRVExpr functions::cos(SPIRVExpr x) { return sincos(x).second; }

SPIRVExpr functions::tan(SPIRVExpr x) {
  auto [sine, cosine] = sincos(x);
  return sine / cosine;
}

SPIRVExpr functions::atan2(SPIRVExpr y, SPIRVExpr x) {
  // Find the angle in the first octant, from a ratio t in [0, 1], and reflect
  // it into place at the end.
  SPIRVExpr across = x.abs(), up = y.abs();
  SPIRVExpr isSteep = up > across;
  SPIRVExpr least = isSteep.select(across, up),
            most = isSteep.select(up, across);
  // Vulkan's division is accurate only for a divisor up to 2^126.
  SPIRVExpr scale = (most > 0x1p64).select(x.like(0.25), 1);
  SPIRVExpr t = (least * scale).exactly() / (most * scale).exactly();
  t = most.eq(0).select(0, least.isInf().select(1, t));

  // Above tan(pi/8), atan(t) = pi/4 + atan((t - 1) / (t + 1)) shortens the
  // series.
  constexpr double kTanEighthPi = std::numbers::sqrt2 - 1;
  SPIRVExpr isWide = t > kTanEighthPi;
  t = isWide.select((t - 1) / (t + 1), t);
  SPIRVExpr angle = t * series(t * -t, kTanEighthPi * kTanEighthPi,
                               [](int n) { return 1.0 / (2 * n + 1); });
  angle = isWide.select(angle + pi / 4, angle);
  angle = isSteep.select(x.like(pi / 2) - angle, angle);
  angle = x.hasSignBit().select(x.like(pi) - angle, angle);
  return (x.isNaN() | y.isNaN()).select(NAN, angle.withSignOf(y));
}

SPIRVExpr functions::atan(SPIRVExpr x) { return atan2(x, x.like(1)); }

/// Returns sqrt(1 - x^2), without cancellation near 1.
static SPIRVExpr getOtherLeg(SPIRVExpr x) {
  return functions::sqrt(
      ((x.like(1) - x).exactly() * (x + 1).exactly()).exactly());
}

SPIRVExpr functions::asin(SPIRVExpr x) { return atan2(x, getOtherLeg(x)); }
SPIRVExpr functions::acos(SPIRVExpr x) { return atan2(getOtherLeg(x), x); }
