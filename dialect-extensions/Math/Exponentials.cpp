//===- Exponentials.cpp - exp, log and their relatives --------------------===//
//
// Most functions here reduce their argument to a small range and sum a Taylor
// series there, or are built from ones that do. `series` takes as many terms as
// the width needs, so one formula serves f32 and f64.
//
// `tanh` and `erf` on f32 are in the inner loops of neural networks, so they
// use shorter rational functions with fitted coefficients. `erfc` is a fit too.
//
// A formula has no branches: it computes every case, and selects one.
// `exactly()` marks the steps that a driver must not regroup.
//
//===----------------------------------------------------------------------===//

#include "Math/Functions.h"

#include <cmath>
#include <numbers>

using namespace mlir;
using namespace mlir::tospirv;
using std::numbers::ln2;
using std::numbers::log2e;

static bool isDouble(SPIRVExpr x) { return x.getWidth() == 64; }

SPIRVExpr functions::polynomial(SPIRVExpr x, ArrayRef<double> coefficients) {
  SPIRVExpr sum = x.like(coefficients.back());
  for (double coefficient : llvm::reverse(coefficients.drop_back()))
    sum = sum * x + coefficient;
  return sum;
}

SPIRVExpr functions::series(SPIRVExpr x, double bound,
                            function_ref<double(int)> term) {
  // A term is dropped once it is below a quarter of the first term's rounding
  // error, which is 2^-53 of it in f64 and 2^-24 in f32.
  double negligible = std::abs(term(0)) * (isDouble(x) ? 0x1p-55 : 0x1p-26);
  SmallVector<double> coefficients;
  for (int n = 0; std::abs(term(n)) * std::pow(bound, n) > negligible; ++n)
    coefficients.push_back(term(n));
  return polynomial(x, coefficients);
}

double functions::factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }

std::pair<SPIRVExpr, SPIRVExpr> functions::frexp(SPIRVExpr x) {
  // Not every driver that keeps subnormals normalizes them in Frexp, so tiny
  // numbers are scaled up first.
  SPIRVExpr isTiny = x < 0x1p-64;
  SPIRVExpr scaled = isTiny.select(x * 0x1p64, x);
  // An f32 is taken apart by its bits. That is as cheap, and survives a
  // translation to HLSL, whose `frexp` has another meaning. The exponent field
  // of a number in [0.5, 1) is 126, which is 0x3f000000 in place.
  if (x.getWidth() == 32) {
    SPIRVExpr bits = scaled.to<spirv::BitcastOp>(x.getWordType());
    SPIRVExpr field = (bits >> 23) & 0xff;
    return {
        ((bits & 0x007fffff) | 0x3f000000).to<spirv::BitcastOp>(x.getType()),
        isTiny.select(field - (126 + 64), field - 126)};
  }
  SPIRVExpr parts = scaled.to<spirv::GLFrexpStructOp>(
      spirv::StructType::get({x.getType(), x.getWordType()}));
  SPIRVExpr exponent = parts[1];
  return {parts[0], isTiny.select(exponent - 64, exponent)};
}

SPIRVExpr functions::sqrt(SPIRVExpr x) {
  // A device may compute Sqrt as 1 / InverseSqrt(x) or x * InverseSqrt(x),
  // which leaves it undefined at zero and at infinity.
  return ((x > 0) & (x < HUGE_VAL))
      .select(x.apply<spirv::GLSqrtOp>(), (x < 0).select(NAN, x));
}

//===----------------------------------------------------------------------===//
// Exponentials
//===----------------------------------------------------------------------===//

/// Returns 2^k * e^r on f64, for a whole `k` and `|r| <= ln(2) / 2`.
static SPIRVExpr scaledExp(SPIRVExpr k, SPIRVExpr r) {
  SPIRVExpr result = functions::series(
      r, ln2 / 2, [](int n) { return 1 / functions::factorial(n); });
  // Ldexp is undefined if it overflows, and a product is not. So Ldexp applies
  // half of the power, and a multiplication the rest.
  SPIRVExpr power = k.to<spirv::ConvertFToSOp>(k.getWordType());
  SPIRVExpr half = power.apply<spirv::ShiftRightArithmeticOp>(1);
  SPIRVExpr rest = k.like(1).apply<spirv::GLLdexpOp>(power - half);
  result = result.apply<spirv::GLLdexpOp>(half);
  return (result * rest).exactly();
}

/// Limits `x` to a range past which e^x and 2^x are 0 or infinite anyway: the
/// powers of two end at -1074 and 1023 in f64, and at -149 and 127 in f32.
/// Within the limit, 2^k is always the product of two normal numbers. NaN is
/// kept.
static SPIRVExpr clampExponent(SPIRVExpr x) {
  double limit = isDouble(x) ? 1100 : 200;
  return (x > limit).select(limit, (x < -limit).select(-limit, x));
}

SPIRVExpr functions::exp(SPIRVExpr x) {
  // Exp is not required to handle NaN or an infinity, so it is used only on
  // [-104, 89). Below that the result rounds to 0. Otherwise adding infinity
  // gives infinity for a large argument, and NaN for NaN.
  if (!isDouble(x))
    return (x < -104).select(
        0, (x < 89).select(x.apply<spirv::GLExpOp>(), x + HUGE_VAL));
  // e^x is 2^k * e^r, with r = x - k * ln(2). That subtraction cancels most
  // digits, so ln(2) is split in two. The first part has only 32 bits, which
  // makes its product with k exact.
  constexpr double kLn2High = 0x1.62e42feep-1, kLn2Low = 0x1.a39ef35793c76p-33;
  SPIRVExpr clamped = clampExponent(x);
  SPIRVExpr k = (clamped * log2e + 0.5).floor();
  SPIRVExpr r = (clamped - (k * kLn2High).exactly()).exactly();
  return x.isNaN().select(x, scaledExp(k, (r - k * kLn2Low).exactly()));
}

SPIRVExpr functions::exp2(SPIRVExpr x) {
  SPIRVExpr clamped = clampExponent(x);
  SPIRVExpr k = (clamped + 0.5).floor();
  SPIRVExpr r = (clamped - k).exactly();
  if (isDouble(x))
    return x.isNaN().select(x, scaledExp(k, r * ln2));

  // Exp2 may be off by 3 + 2|x| ULP, so it is given only the fraction. 2^k may
  // be too large or too small for an f32, so it is applied as two factors, each
  // built from its exponent field.
  SPIRVExpr power = k.to<spirv::ConvertFToSOp>(k.getWordType());
  SPIRVExpr half = power.apply<spirv::ShiftRightArithmeticOp>(1);
  SPIRVExpr result = r.apply<spirv::GLExp2Op>();
  for (SPIRVExpr part : {half, power - half})
    result = (result * ((part + 127) << 23).to<spirv::BitcastOp>(x.getType()))
                 .exactly();
  return x.isNaN().select(x, result);
}

SPIRVExpr functions::expm1(SPIRVExpr x) {
  // Near 0, subtracting 1 from e^x would cancel most digits.
  SPIRVExpr small =
      x * series(x, 0.5, [](int n) { return 1 / factorial(n + 1); });
  return (x.abs() < 0.5).select(small, exp(x) - 1);
}

//===----------------------------------------------------------------------===//
// Logarithms
//===----------------------------------------------------------------------===//

/// Returns ln(1 + f), for 1 + f in [1/sqrt(2), sqrt(2)]. It is computed as 2
/// atanh(s) with s = f / (2 + f), whose series converges much faster.
static SPIRVExpr logNearOne(SPIRVExpr f) {
  // At either end of the range, s^2 is (3 - 2 sqrt(2))^2, just below this.
  constexpr double kMaxSquare = 0.0295;
  SPIRVExpr s = f / (f + 2);
  return s * functions::series(s * s, kMaxSquare,
                               [](int n) { return 2.0 / (2 * n + 1); });
}

/// Returns the logarithm of `x` in the base in which log(2) is `ofTwo`. With x
/// = m * 2^e and m in [1/sqrt(2), sqrt(2)), that is e * log(2) + log(m).
static SPIRVExpr logarithm(SPIRVExpr x, double ofTwo) {
  auto [m, e] = functions::frexp(x);
  SPIRVExpr isLow = m < std::numbers::sqrt2 / 2;
  SPIRVExpr whole =
      isLow.select(e - 1, e).to<spirv::ConvertSToFOp>(x.getType());
  SPIRVExpr fraction = logNearOne((isLow.select(m + m, m) - 1).exactly());
  SPIRVExpr result = whole * ofTwo + fraction * (ofTwo / ln2);
  SPIRVExpr edge = x.eq(0).select(-HUGE_VAL, (x > 0).select(x, NAN));
  return ((x > 0) & (x < HUGE_VAL)).select(result, edge);
}

SPIRVExpr functions::log(SPIRVExpr x) { return logarithm(x, ln2); }
SPIRVExpr functions::log2(SPIRVExpr x) { return logarithm(x, 1); }
SPIRVExpr functions::log10(SPIRVExpr x) {
  return logarithm(x, ln2 / std::numbers::ln10);
}

SPIRVExpr functions::log1p(SPIRVExpr x) {
  // Near 0, x + 1 would round away the digits of x. This is about as far as the
  // range of `logNearOne` goes: 1 - 1/sqrt(2) is 0.293.
  constexpr double kNearZero = 0.29;
  return (x.abs() < kNearZero).select(logNearOne(x), log(x + 1));
}

SPIRVExpr functions::pow(SPIRVExpr x, SPIRVExpr y) {
  // The result is 2^(y * log2|x|), followed by C's special cases.
  SPIRVExpr size = x.abs();
  SPIRVExpr result = exp2(y * log2(size));
  SPIRVExpr isWhole = y.floor().eq(y);
  SPIRVExpr isOdd = isWhole & ((y * 0.5).floor() < y * 0.5);
  result = size.eq(1).select(1, result);
  result = (isOdd & x.hasSignBit()).select(-result, result);
  result = ((x < 0) & (x > -HUGE_VAL) & !isWhole).select(NAN, result);
  return y.eq(0).select(1, result);
}

SPIRVExpr functions::cbrt(SPIRVExpr x) {
  SPIRVExpr size = x.abs();
  SPIRVExpr root = exp2(log2(size) * (1.0 / 3));
  // The rounding error of a large logarithm becomes a large relative error of
  // the root. One Newton step removes it.
  root = root + (size / (root * root) - root).exactly() * (1.0 / 3);
  return ((size > 0) & (size < HUGE_VAL)).select(root.withSignOf(x), x);
}

//===----------------------------------------------------------------------===//
// Hyperbolic functions
//===----------------------------------------------------------------------===//

/// Returns e^x / 2 + `sign` * e^-x / 2. There are arguments for which e^x
/// overflows and its half does not, so the half is computed from e^(x/2).
static SPIRVExpr halfExponentials(SPIRVExpr x, double sign) {
  SPIRVExpr root = functions::exp(x * 0.5);
  SPIRVExpr half = ((root * 0.5).exactly() * root).exactly();
  return half + x.like(sign / 4) / half;
}

SPIRVExpr functions::sinh(SPIRVExpr x) {
  SPIRVExpr size = x.abs();
  // Near 0 the two exponentials would cancel, so the series is used there.
  SPIRVExpr small =
      x * series(x * x, 1, [](int n) { return 1 / factorial(2 * n + 1); });
  return (size < 1).select(small, halfExponentials(size, -1).withSignOf(x));
}

SPIRVExpr functions::cosh(SPIRVExpr x) { return halfExponentials(x.abs(), 1); }

/// Returns x P(x^2) / Q(x^2), for an odd function that levels off at -1 and 1.
/// Beyond `limit` the function rounds to those values in f32, and the result is
/// the sign of `x`. The callers' coefficients `p` and `q` are minimax fits with
/// a relative error of 2e-8.
static SPIRVExpr sigmoid(SPIRVExpr x, double limit, ArrayRef<double> p,
                         ArrayRef<double> q) {
  SPIRVExpr square = x * x;
  SPIRVExpr result =
      x * functions::polynomial(square, p) / functions::polynomial(square, q);
  // The second test keeps rounding errors from giving more than 1.
  SPIRVExpr isFlat = (square > limit * limit) | (result.abs() > 1);
  return isFlat.select(x.apply<spirv::GLFSignOp>(), result);
}

SPIRVExpr functions::tanh(SPIRVExpr x) {
  if (!isDouble(x))
    return sigmoid(
        x, 9.02,
        {1, 0.133797196, 0.00349403646, 2.05835102e-05, 1.33191076e-08},
        {1, 0.467130348, 0.0258710806, 0.000328309585, 7.76203499e-07});
  SPIRVExpr t = expm1(x.abs() * -2);
  return (t / (t + 2)).withSignOf(x);
}

/// From this argument on, x^2 + 1 rounds to x^2 in both widths. `asinh` and
/// `acosh` are then ln(x) + ln(2), which avoids a square that could overflow.
constexpr double kHuge = 0x1p28;

SPIRVExpr functions::asinh(SPIRVExpr x) {
  SPIRVExpr size = x.abs(), square = x * x;
  SPIRVExpr isHuge = size > kHuge;
  SPIRVExpr result =
      log1p(isHuge.select(size - 1, size + square / (sqrt(square + 1) + 1)));
  return isHuge.select(result + ln2, result).withSignOf(x);
}

SPIRVExpr functions::acosh(SPIRVExpr x) {
  SPIRVExpr t = (x - 1).exactly();
  SPIRVExpr isHuge = x > kHuge;
  SPIRVExpr result = log1p(isHuge.select(t, t + sqrt(t * (x + 1))));
  return (x < 1).select(NAN, isHuge.select(result + ln2, result));
}

SPIRVExpr functions::atanh(SPIRVExpr x) {
  SPIRVExpr size = x.abs();
  SPIRVExpr result = log1p((size + size) / (x.like(1) - size)) * 0.5;
  return size.eq(1).select(HUGE_VAL, result).withSignOf(x);
}

//===----------------------------------------------------------------------===//
// Error functions
//===----------------------------------------------------------------------===//

/// Returns erfc(x) for x >= 0, as e^(-x^2) P(t) / (x + c). The variable t = (x
/// - c) / (x + c) maps the half-line to [-1, 1). P is a Chebyshev fit up to
/// where the result underflows, and c is the `center` for which it was made.
static SPIRVExpr erfcOfPositive(SPIRVExpr x) {
  static constexpr double kSingleFit[] = {
      1.0215827,       -0.687160938,   0.279472628,   -0.036435608,
      -0.0215135476,   0.00643105644,  0.00307681041, -0.000707082202,
      -0.000563434307, -7.22638467e-05};
  static constexpr double kDoubleFit[] = {
      1.0959956610004911,      -0.97654872908088197,    0.77320870226524452,
      -0.54085383131323728,    0.33085158787760494,     -0.17401093724002412,
      0.076381514917986545,    -0.026370053335792152,   0.0061120555615200283,
      -0.00028095893616146941, -0.0004550520984414161,  0.00017681337316081979,
      -3.6373651397508989e-06, -1.8863385851451652e-05, 4.6993780958509658e-06,
      1.4309369258020254e-06,  -8.525842337339482e-07,  -8.6293659491882619e-08,
      1.2783129390278686e-07,  1.0239305427585203e-08,  -1.5114167367923331e-08,
      -3.2935294818640301e-09};
  double center = isDouble(x) ? 4 : 2;
  SPIRVExpr sum = x + center;
  SPIRVExpr fit = functions::polynomial((x - center) / sum,
                                        isDouble(x) ? ArrayRef(kDoubleFit)
                                                    : ArrayRef(kSingleFit));
  // From here on, erfc rounds to 0 even in f64.
  constexpr double kUnderflow = 28;
  return (x > kUnderflow).select(0, functions::exp(-x * x) * (fit / sum));
}

SPIRVExpr functions::erf(SPIRVExpr x) {
  if (!isDouble(x))
    return sigmoid(x, 3.92,
                   {1.12837915, 0.190406958, 0.0527487923, 0.00376563914,
                    0.000284883409, 2.05008591e-06},
                   {1, 0.502076514, 0.114109319, 0.0149692609, 0.00116254123,
                    3.80917366e-05});
  // Near 0, 1 - erfc(x) would cancel, so the series is used there.
  SPIRVExpr small =
      x * series(x * -x, 0.25, [](int n) {
        return 2 * std::numbers::inv_sqrtpi / (factorial(n) * (2 * n + 1));
      });
  SPIRVExpr size = x.abs();
  return (size < 0.5)
      .select(small, (x.like(1) - erfcOfPositive(size)).withSignOf(x));
}

SPIRVExpr functions::erfc(SPIRVExpr x) {
  SPIRVExpr tail = erfcOfPositive(x.abs());
  return (x < 0).select(x.like(2) - tail, tail);
}
