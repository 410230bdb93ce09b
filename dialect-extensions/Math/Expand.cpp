//===- Expand.cpp - Expansions of math ops --------------------------------===//
//
// Convert has formulas only for the types that the target has, and SPIR-V has
// no instruction for some `math` ops. These patterns move ops on narrow floats
// to f32, and restate bit counts, whole powers and a few others in simpler ops.
//
// No `math` op on an emulated type is left afterward, except on f64. So this
// extension has patterns only for the Double step of the Emulate phase.
//
//===----------------------------------------------------------------------===//

#include "Math/Expand.h"

#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::math;
using namespace mlir::tospirv;

/// The largest constant exponent for which a power is multiplied out. The
/// rounding error of that doubles with each doubling of the exponent. Up to
/// here it is more accurate than going through a logarithm.
constexpr int64_t kMaxUnrolledExponent = 32;

/// Restates a count of bits in terms of counts on i32, the only width on which
/// Vulkan has them.
static LogicalResult expandBitCount(Operation *op, PatternRewriter &rewriter) {
  Expr x = getExprs(rewriter, op)[0];
  if (x.getElementType().isIndex() || x.getWidth() == 32 || x.getWidth() > 64)
    return failure();
  unsigned width = x.getWidth();
  Expr low = x.resize(32);
  Expr count = [&] {
    if (width < 32) {
      if (isa<CountLeadingZerosOp>(op))
        return low.apply<CountLeadingZerosOp>() - (32 - width);
      // A bit just above the value makes the trailing zeros of 0 its width.
      return isa<CtPopOp>(op)
                 ? low.apply<CtPopOp>()
                 : (low | (1U << width)).apply<CountTrailingZerosOp>();
    }
    Expr high = (x >> 32).resize(32);
    if (isa<CtPopOp>(op))
      return low.apply<CtPopOp>() + high.apply<CtPopOp>();
    if (isa<CountLeadingZerosOp>(op))
      return high.eq(0).select(low.apply<CountLeadingZerosOp>() + 32,
                               high.apply<CountLeadingZerosOp>()) -
             (64 - width);
    return low.eq(0)
        .select(high.apply<CountTrailingZerosOp>() + 32,
                low.apply<CountTrailingZerosOp>())
        .apply<arith::MinUIOp>(width);
  }();
  rewriter.replaceOp(op, Value(count.resize(width)));
  return success();
}

static LogicalResult expandAbsI(Operation *op, PatternRewriter &rewriter,
                                const spirv::TargetEnv &targetEnv) {
  Expr x = getExprs(rewriter, op)[0];
  if (!x.getElementType().isInteger(1) &&
      isNativeScalar(x.getElementType(), targetEnv))
    return failure();
  rewriter.replaceOp(op, Value(x.isNegative().select(-x, x)));
  return success();
}

/// Expands `isfinite` and `isnormal` to comparisons, since OpIsFinite and
/// OpIsNormal are for OpenCL only. These ops must not be promoted first: an f16
/// that is subnormal is a normal f32.
static LogicalResult expandRangeTest(Operation *op, PatternRewriter &rewriter) {
  Expr size = getExprs(rewriter, op)[0].apply<AbsFOp>();
  if (size.getWidth() > 64)
    return failure();
  const llvm::fltSemantics &semantics =
      cast<FloatType>(size.getElementType()).getFloatSemantics();
  Expr result = size <= APFloat::getLargest(semantics).convertToDouble();
  if (isa<IsNormalOp>(op))
    result =
        result &
        (size >= APFloat::getSmallestNormalized(semantics).convertToDouble());
  rewriter.replaceOp(op, Value(result));
  return success();
}

static LogicalResult expandClamp(ClampFOp op, PatternRewriter &rewriter) {
  Value capped = arith::MinimumFOp::create(rewriter, op.getLoc(), op.getValue(),
                                           op.getMax(), op.getFastmath());
  rewriter.replaceOpWithNewOp<arith::MaximumFOp>(op, capped, op.getMin(),
                                                 op.getFastmath());
  return success();
}

//===----------------------------------------------------------------------===//
// Whole powers
//===----------------------------------------------------------------------===//

/// Returns the value of `exponent` if it is a small whole constant.
static std::optional<int64_t> getSmallExponent(Value exponent) {
  APInt whole;
  APFloat real(0.0);
  double number = HUGE_VAL;
  if (matchPattern(exponent, m_ConstantInt(&whole)))
    number = whole.signedRoundToDouble();
  else if (matchPattern(exponent, m_ConstantFloat(&real)) && real.isInteger() &&
           getElementTypeOrSelf(exponent).getIntOrFloatBitWidth() <= 64)
    number = real.convertToDouble();
  if (std::abs(number) > kMaxUnrolledExponent)
    return std::nullopt;
  return static_cast<int64_t>(number);
}

/// Raises `base` to a known power, by repeated squaring.
static Expr multiplyOut(const Expr &base, uint64_t exponent) {
  if (exponent <= 1)
    return exponent == 0 ? base.like(1) : base;
  Expr root = multiplyOut(base, exponent / 2);
  return exponent % 2 == 0 ? root * root : root * root * base;
}

/// Raises the scalar `x[0]` to the unsigned power `x[1]`, by repeated squaring.
/// The loop's state is the product so far, the current square, and the bits of
/// the exponent that are left.
static Expr buildPowerLoop(ArrayRef<Expr> x) {
  return buildWhile(
      {x[0].like(1), x[0], x[1]},
      [](ArrayRef<Expr> state) { return state[2].ne(0); },
      [](ArrayRef<Expr> state) -> SmallVector<Expr> {
        return {(state[2] & 1).eq(0).select(state[0], state[0] * state[1]),
                state[1] * state[1], state[2] >> 1};
      })[0];
}

/// Returns x^-n for a float x. `root` is x^(n/2), with n/2 rounded down, and
/// `rest` is the factor by which x^n differs from its square, if any.
///
/// 1 / x^n would be wrong at both ends of the range: x^n may be subnormal, and
/// so be flushed to zero, or may overflow, although its reciprocal is finite
/// and not zero. (1 / x)^n would multiply the division's error by n. So this is
/// s / (s * x^n), where s is a power of two that moves x^n toward 1. That adds
/// no rounding.
static Expr invertPower(const Expr &x, const Expr &root,
                        const std::optional<Expr> &rest = std::nullopt) {
  // Enough to span the subnormals of f64, and within the range of f32.
  constexpr double kScale = 0x1p64;
  Expr scale = (x.apply<AbsFOp>() < 1).select(x.like(kScale), 1 / kScale);
  Expr square = scale * root * root;
  return scale / (rest ? square * *rest : square);
}

/// Returns x^-n for an integer x, given `power`, which is x^n. That truncates
/// to 0, except for 1 and -1, whose powers are their own reciprocals.
static Expr invertIntegerPower(const Expr &x, const Expr &power) {
  // The unsigned comparison holds for an x from -1 to 1.
  return (x + 1 <= 2).select(power, 0);
}

static Expr buildKnownPower(const Expr &x, int64_t exponent) {
  uint64_t n = std::abs(exponent);
  if (exponent >= 0)
    return multiplyOut(x, n);
  if (!isa<FloatType>(x.getElementType()))
    return invertIntegerPower(x, multiplyOut(x, n));
  if (n == 1)
    return x.like(1) / x;
  Expr root = multiplyOut(x, n / 2);
  return n % 2 == 0 ? invertPower(x, root) : invertPower(x, root, x);
}

static Expr buildUnknownPower(const Expr &x, const Expr &exponent) {
  Expr isNegative = exponent.isNegative();
  Expr n = isNegative.select(-exponent, exponent);
  if (!isa<FloatType>(x.getElementType())) {
    Expr power = mapScalars({x, n}, buildPowerLoop);
    return isNegative.select(invertIntegerPower(x, power), power);
  }
  // For a negative exponent, the loop stops at the root for `invertPower`.
  Expr power = mapScalars({x, isNegative.select(n >> 1, n)}, buildPowerLoop);
  Expr rest = (n & 1).eq(0).select(1, x);
  return isNegative.select(invertPower(x, power, rest), power);
}

/// Expands `ipowi`, `fpowi`, and a `powf` with a small whole constant exponent.
static LogicalResult expandPower(Operation *op, PatternRewriter &rewriter) {
  std::optional<int64_t> known = getSmallExponent(op->getOperand(1));
  if (!known && isa<PowFOp>(op))
    return failure();
  SmallVector<Expr, 3> x = getExprs(rewriter, op);
  rewriter.replaceOp(op, Value(known ? buildKnownPower(x[0], *known)
                                     : buildUnknownPower(x[0], x[1])));
  return success();
}

void tospirv::populateMathExpansions(const spirv::TargetEnv &targetEnv,
                                     RewritePatternSet &patterns) {
  addRewrites<AbsFOp, CeilOp, CopySignOp, FloorOp, FmaOp, IsInfOp, IsNaNOp,
              RoundEvenOp, RoundOp, TruncOp>(patterns, promoteTo(targetEnv));

  // These are computed in f32 even where f16 is native. Their intermediate
  // results need more digits than f16 has, and the device's square roots in f16
  // may be several ULP off.
  auto promoteHalves = [&targetEnv](Operation *op, PatternRewriter &rewriter) {
    auto widen = [&](Type type) {
      return type.isF16() ? rewriter.getF32Type()
                          : getComputeType(type, targetEnv);
    };
    return computeInWiderTypes(op, rewriter, widen, /*isSigned=*/true);
  };
  addRewrites<AcosOp, AcoshOp, AsinOp, AsinhOp, Atan2Op, AtanOp, AtanhOp,
              CbrtOp, CosOp, CoshOp, ErfOp, ErfcOp, Exp2Op, ExpM1Op, ExpOp,
              Log10Op, Log1pOp, Log2Op, LogOp, RsqrtOp, SinOp, SincosOp, SinhOp,
              SqrtOp, TanOp, TanhOp>(patterns, promoteHalves);
  addRewrites<FPowIOp, IPowIOp, PowFOp>(
      patterns, [promoteHalves](Operation *op, PatternRewriter &rewriter) {
        return success(succeeded(promoteHalves(op, rewriter)) ||
                       succeeded(expandPower(op, rewriter)));
      });

  addRewrites<CountLeadingZerosOp, CountTrailingZerosOp, CtPopOp>(
      patterns, expandBitCount);
  addRewrites<IsFiniteOp, IsNormalOp>(patterns, expandRangeTest);
  addRewrites<AbsIOp>(patterns,
                      [&targetEnv](Operation *op, PatternRewriter &rewriter) {
                        return expandAbsI(op, rewriter, targetEnv);
                      });
  patterns.add(expandClamp);
}
