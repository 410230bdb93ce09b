//===- Expand.cpp - Expansions of complex ops -----------------------------===//
//
// Each complex op is computed from the real and imaginary parts of its
// operands:
//
//   %sum = complex.add %z, %w : complex<f32>
//
// becomes
//
//   %re = arith.addf %zRe, %wRe : f32
//   %im = arith.addf %zIm, %wIm : f32
//   %sum = complex.create %re, %im : complex<f32>
//
// The textbook formulas overflow on the way, or give NaN from `0 * inf`, for
// arguments whose result is fine. Most of the code here avoids that.
//
// Upstream's lowering cannot be used. Its patterns run only in a dialect
// conversion, which here comes after emulation, and the ops that they create
// may need emulating.
//
//===----------------------------------------------------------------------===//

#include "Complex/Expand.h"

#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::tospirv;

namespace {
/// The parts of a complex number.
struct Number {
  Expr re, im;

  Number operator+(const Number &z) const { return {re + z.re, im + z.im}; }
  Number operator-(const Number &z) const { return {re - z.re, im - z.im}; }
  Number operator*(const Number &z) const {
    return {re * z.re - im * z.im, re * z.im + im * z.re};
  }
  Number operator*(const Expr &x) const { return {re * x, im * x}; }
  Number timesI() const { return {-im, re}; }
  Number overI() const { return {im, -re}; }
  Number one() const { return {re.like(1), re.like(0)}; }
  Expr isZero() const { return re.eq(0) & im.eq(0); }
  /// Returns this number, or `z` where `condition` holds.
  Number unless(const Expr &condition, const Number &z) const {
    return {condition.select(z.re, re), condition.select(z.im, im)};
  }
};

using Operands = ArrayRef<Number>;
} // namespace

/// Wraps the result of an op that gives a float or an i1. Only `re` is read.
static Number real(const Expr &x) { return {x, x}; }
static Expr abs(const Expr &x) { return x.apply<math::AbsFOp>(); }

/// Returns e^(i `angle`).
static Number cis(const Expr &angle) {
  auto both = math::SincosOp::create(angle.getBuilder(), angle.getLoc(), angle);
  return {angle.wrap(both.getCos()), angle.wrap(both.getSin())};
}

/// Returns s and r such that |z| = s * sqrt(1 + r), without squaring a part,
/// which could overflow. s is the larger absolute value of the parts, and r the
/// square of the smaller one's ratio to it.
static std::pair<Expr, Expr> getScaleAndRatio(const Number &z) {
  Expr a = abs(z.re), b = abs(z.im);
  Expr most = (a < b).select(b, a), least = (a < b).select(a, b);
  Expr isInfinite = a.eq(HUGE_VAL) | b.eq(HUGE_VAL);
  Expr ratio = (isInfinite | least.eq(0)).select(0, least / most);
  return {isInfinite.select(HUGE_VAL, most), ratio * ratio};
}

static Expr modulus(const Number &z) {
  auto [scale, ratio] = getScaleAndRatio(z);
  return scale * (ratio + 1).apply<math::SqrtOp>();
}

static Expr angle(const Number &z) { return z.im.apply<math::Atan2Op>(z.re); }

/// Returns the factor by which to scale `numbers` before dividing by a sum of
/// two of their parts: 1/8 if any part is huge, and otherwise 1. Vulkan's
/// division is accurate only for a divisor up to 2^126, or 2^1022 in f64.
static Expr getHeadroom(ArrayRef<Number> numbers) {
  Expr factor = numbers.front().re.like(1);
  double large = factor.getWidth() == 64 ? 0x1p1021 : 0x1p125;
  for (const Number &z : numbers)
    factor = ((abs(z.re) > large) | (abs(z.im) > large)).select(0.125, factor);
  return factor;
}

/// Smith's method: divide through by the larger part of the divisor, so that no
/// part is squared. If that is the imaginary part, both numbers are first
/// divided by i, which makes it the real one.
static Number divide(const Number &dividend, const Number &divisor) {
  Expr headroom = getHeadroom({dividend, divisor});
  Number x = dividend * headroom, y = divisor * headroom;
  Expr isSteep = abs(y.re) < abs(y.im);
  Number top = x.unless(isSteep, x.overI()),
         bottom = y.unless(isSteep, y.overI());
  // Zero and infinite divisors give infinities and zeros, not NaN.
  Expr isFlat = bottom.im.eq(0) | abs(bottom.re).eq(HUGE_VAL);
  Expr ratio = isFlat.select(0, bottom.im / bottom.re);
  Expr scale = isFlat.select(bottom.re, bottom.re + bottom.im * ratio);
  Number sum{top.re + top.im * ratio, top.im - top.re * ratio};
  sum = sum.unless(isFlat, top);
  return {sum.re / scale, sum.im / scale};
}

static Number exp(const Number &z) {
  // e^re may overflow although its products with the cosine and the sine do
  // not. So it is applied as two factors of e^(re/2).
  Expr root = (z.re * 0.5).apply<math::ExpOp>();
  Number result = cis(z.im) * root * root;
  return {result.re, z.im.eq(0).select(z.im, result.im)};
}

static Number expm1(const Number &z) {
  // cos(b) - 1 is -2 sin(b / 2)^2, which does not cancel.
  Number half = cis(z.im * 0.5);
  Expr cosM1 = half.im * half.im * -2, sine = half.re * half.im * 2;
  return {z.re.apply<math::ExpM1Op>() * (cosM1 + 1) + cosM1,
          z.im.eq(0).select(z.im, z.re.apply<math::ExpOp>() * sine)};
}

static Number log(const Number &z) {
  auto [scale, ratio] = getScaleAndRatio(z);
  return {scale.apply<math::LogOp>() + ratio.apply<math::Log1pOp>() * 0.5,
          angle(z)};
}

static Number log1p(const Number &z) {
  // Near 0, adding 1 would round away the digits of z. There the real part is
  // computed from |1 + z|^2 - 1, which is re * (re + 2) + im^2.
  Number result = log({z.re + 1, z.im});
  Expr small = (z.re * (z.re + 2) + z.im * z.im).apply<math::Log1pOp>() * 0.5;
  Expr isSmall = (abs(z.re) < 0.5) & (abs(z.im) < 0.5);
  return {isSmall.select(small, result.re), result.im};
}

static Number sqrt(const Number &z) {
  // The larger part of the root is sqrt((|re| + |z|) / 2), which does not
  // cancel. The smaller one follows from 2 * large * small = |im|.
  Expr large = (abs(z.re) * 0.5 + modulus({z.re * 0.5, z.im * 0.5}))
                   .apply<math::SqrtOp>();
  Expr small = abs(z.im).eq(HUGE_VAL).select(HUGE_VAL, abs(z.im) * 0.5 / large);
  small = large.eq(0).select(0, small);
  Expr isLeft = z.re < 0;
  return {isLeft.select(small, large),
          isLeft.select(large, small).apply<math::CopySignOp>(z.im)};
}

static Number pow(const Number &base, const Number &exponent) {
  Expr zero = base.re.like(0);
  return exp(exponent * log(base))
      .unless(base.isZero() & (exponent.re > 0), {zero, zero})
      .unless(exponent.isZero(), base.one());
}

static Number sin(const Number &z) {
  Number unit = cis(z.re);
  return {z.re.eq(0).select(z.re, unit.im * z.im.apply<math::CoshOp>()),
          unit.re * z.im.apply<math::SinhOp>()};
}

static Number cos(const Number &z) {
  Number unit = cis(z.re);
  return {unit.re * z.im.apply<math::CoshOp>(),
          z.re.eq(0).select(0, -unit.im * z.im.apply<math::SinhOp>())};
}

/// tanh(a + ib) is (sinh a cosh a + i sin b cos b) / (sinh^2 a + cos^2 b). Both
/// sides of that fraction overflow for a large a, so both are divided by cosh^2
/// a.
static Number tanh(const Number &z) {
  Number unit = cis(z.im);
  Expr t = z.re.apply<math::TanhOp>();
  Expr sech = z.re.like(1) / z.re.apply<math::CoshOp>();
  Expr c = unit.re * sech;
  Expr scale = t * t + c * c;
  return {t / scale, unit.im * sech * c / scale};
}

static Number sign(const Number &z) {
  Number scaled = z * getHeadroom(z);
  Expr size = modulus(scaled);
  return Number{scaled.re / size, scaled.im / size}.unless(z.isZero(), z);
}

/// The result does not change if both operands are scaled alike. So they are
/// first moved to a range in which their squares neither overflow nor vanish.
static Number atan2(const Number &unscaledY, const Number &unscaledX) {
  Expr size = abs(unscaledY.re);
  for (const Expr &part : {unscaledY.im, unscaledX.re, unscaledX.im})
    size = (size < abs(part)).select(abs(part), size);
  bool isDouble = size.getWidth() == 64;
  double limit = isDouble ? 0x1p480 : 0x1p48,
         step = isDouble ? 0x1p600 : 0x1p96;
  Expr scale =
      (size > limit)
          .select(1 / step, (size < 1 / limit).select(step, size.like(1)));
  Number y = unscaledY * scale, x = unscaledX * scale;
  return log(divide(x + y.timesI(), sqrt(x * x + y * y))).overI();
}

/// Returns a rewrite that computes `function` on the parts of the operands.
/// Parts narrower than f32 are widened first, so that the result is rounded to
/// them only once. `isExact` skips that, for a function that rounds at most
/// once anyway.
static Rewrite onParts(Number (*function)(Operands), bool isExact = false) {
  return [=](Operation *op, PatternRewriter &rewriter) {
    auto part = dyn_cast<FloatType>(
        cast<ComplexType>(op->getOperand(0).getType()).getElementType());
    if (!part)
      return failure();
    Type wide = isExact || part.getWidth() >= 32 ? part : rewriter.getF32Type();
    SmallVector<Number, 2> operands;
    for (const Expr &operand : getExprs(rewriter, op)) {
      // The exponent of `complex.powi` is an integer.
      if (operand.getType().isInteger()) {
        Expr whole = operand.to<arith::SIToFPOp>(wide);
        operands.push_back({whole, whole.like(0)});
        continue;
      }
      SmallVector<Expr> parts = splitIntoScalars(operand);
      operands.push_back({parts[0].convert(wide), parts[1].convert(wide)});
    }

    Number result = function(operands);
    Type type = op->getResult(0).getType();
    if (isa<ComplexType>(type))
      rewriter.replaceOp(
          op, Value(joinScalars(
                  {result.re.convert(part), result.im.convert(part)}, type)));
    else
      rewriter.replaceOp(
          op, Value(type == part ? result.re.convert(part) : result.re));
    return success();
  };
}

static LogicalResult expandBitcast(complex::BitcastOp op,
                                   PatternRewriter &rewriter) {
  Expr input(rewriter, op.getLoc(), op.getOperand());
  unsigned from = getScalarsOf(input.getType()).first.getIntOrFloatBitWidth();
  unsigned to = getScalarsOf(op.getType()).first.getIntOrFloatBitWidth();
  rewriter.replaceOp(op,
                     Value(unpack(pack(input, from, to), op.getType(), to)));
  return success();
}

static LogicalResult expandConstant(complex::ConstantOp op,
                                    PatternRewriter &rewriter,
                                    const spirv::TargetEnv &targetEnv) {
  if (isNativeScalar(op.getType().getElementType(), targetEnv))
    return failure();
  auto getPart = [&](unsigned index) -> Value {
    return arith::ConstantOp::create(rewriter, op.getLoc(),
                                     cast<TypedAttr>(op.getValue()[index]));
  };
  Value re = getPart(0);
  rewriter.replaceOpWithNewOp<complex::CreateOp>(op, op.getType(), re,
                                                 getPart(1));
  return success();
}

void tospirv::populateComplexExpansions(const spirv::TargetEnv &targetEnv,
                                        RewritePatternSet &patterns) {
  using namespace complex;
  auto exact = [](Number (*function)(Operands)) {
    return onParts(function, /*isExact=*/true);
  };
  addRewrites<AddOp>(patterns, exact([](Operands z) { return z[0] + z[1]; }));
  addRewrites<SubOp>(patterns, exact([](Operands z) { return z[0] - z[1]; }));
  addRewrites<NegOp>(
      patterns, exact([](Operands z) { return Number{-z[0].re, -z[0].im}; }));
  addRewrites<ConjOp>(
      patterns, exact([](Operands z) { return Number{z[0].re, -z[0].im}; }));
  addRewrites<EqualOp>(patterns, exact([](Operands z) {
                         return real(z[0].re.eq(z[1].re) & z[0].im.eq(z[1].im));
                       }));
  addRewrites<NotEqualOp>(patterns, exact([](Operands z) {
                            return real(z[0].re.ne(z[1].re) |
                                        z[0].im.ne(z[1].im));
                          }));

  addRewrites<MulOp>(patterns, onParts([](Operands z) { return z[0] * z[1]; }));
  addRewrites<DivOp>(patterns,
                     onParts([](Operands z) { return divide(z[0], z[1]); }));
  addRewrites<AbsOp>(patterns,
                     onParts([](Operands z) { return real(modulus(z[0])); }));
  addRewrites<AngleOp>(patterns,
                       onParts([](Operands z) { return real(angle(z[0])); }));
  addRewrites<SignOp>(patterns, onParts([](Operands z) { return sign(z[0]); }));
  addRewrites<SqrtOp>(patterns, onParts([](Operands z) { return sqrt(z[0]); }));
  addRewrites<RsqrtOp>(patterns, onParts([](Operands z) {
                         return divide(z[0].one(), sqrt(z[0]));
                       }));
  addRewrites<ExpOp>(patterns, onParts([](Operands z) { return exp(z[0]); }));
  addRewrites<Expm1Op>(patterns,
                       onParts([](Operands z) { return expm1(z[0]); }));
  addRewrites<LogOp>(patterns, onParts([](Operands z) { return log(z[0]); }));
  addRewrites<Log1pOp>(patterns,
                       onParts([](Operands z) { return log1p(z[0]); }));
  addRewrites<PowOp, PowiOp>(
      patterns, onParts([](Operands z) { return pow(z[0], z[1]); }));
  addRewrites<SinOp>(patterns, onParts([](Operands z) { return sin(z[0]); }));
  addRewrites<CosOp>(patterns, onParts([](Operands z) { return cos(z[0]); }));
  addRewrites<TanhOp>(patterns, onParts([](Operands z) { return tanh(z[0]); }));
  addRewrites<TanOp>(patterns, onParts([](Operands z) {
                       return tanh(z[0].timesI()).overI();
                     }));
  addRewrites<Atan2Op>(patterns,
                       onParts([](Operands z) { return atan2(z[0], z[1]); }));

  patterns.add(expandBitcast);
  addRewrites<complex::ConstantOp>(
      patterns, [&targetEnv](Operation *op, PatternRewriter &rewriter) {
        return expandConstant(cast<complex::ConstantOp>(op), rewriter,
                              targetEnv);
      });
}
