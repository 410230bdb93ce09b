//===- Expand.cpp - Expansions of arith ops -------------------------------===//
//
// A target may lack the type that an op computes in, such as i8 or bf16, and
// SPIR-V has no arithmetic on i1 at all. Such an op is *promoted*: it is done
// in a wider type, between an extension and a truncation.
//
//   %r = arith.addf %a, %b : bf16
//
// becomes
//
//   %wideA = arith.extf %a : bf16 to f32
//   %wideB = arith.extf %b : bf16 to f32
//   %wide = arith.addf %wideA, %wideB : f32
//   %r = arith.truncf %wide : f32 to bf16
//
// The truncation gives each result the rounding or the wrap of its own type,
// and the Emulate phase is left with only casts to deal with. This file also
// expands the few ops for which SPIR-V has no instruction that is accurate
// enough.
//
//===----------------------------------------------------------------------===//

#include "Arith/ArithPatterns.h"
#include "Common/DoublePatterns.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::arith;
using namespace mlir::tospirv;

/// SPIR-V's booleans are not integers. Modulo 2, a product is `and`, and a sum
/// or a difference is `xor`.
static LogicalResult expandBooleanArithmetic(Operation *op,
                                             PatternRewriter &rewriter) {
  SmallVector<Expr, 3> x = getExprs(rewriter, op);
  if (!x[0].getElementType().isInteger(1))
    return failure();
  rewriter.replaceOp(op, Value(isa<MulIOp>(op) ? x[0] & x[1] : x[0] ^ x[1]));
  return success();
}

/// Promotes a comparison, extending its operands with the signedness of its
/// predicate. Booleans can be tested for equality as they are.
static LogicalResult promoteComparison(CmpIOp op, PatternRewriter &rewriter,
                                       const spirv::TargetEnv &targetEnv) {
  switch (op.getPredicate()) {
  case CmpIPredicate::eq:
  case CmpIPredicate::ne:
    if (getElementTypeOrSelf(op.getLhs()).isInteger(1))
      return failure();
    [[fallthrough]];
  case CmpIPredicate::ult:
  case CmpIPredicate::ule:
  case CmpIPredicate::ugt:
  case CmpIPredicate::uge:
    return promoteTo(targetEnv)(op, rewriter);
  default:
    return promoteTo(targetEnv, /*isSigned=*/true)(op, rewriter);
  }
}

/// Turns the high half of the unsigned product of `a` and `b` into that of
/// their signed product. Read as unsigned, a negative factor is too large by
/// 2^width, which adds the other factor to the high half.
static Expr applySigns(const Expr &high, const Expr &a, const Expr &b) {
  return high - a.isNegative().select(b, 0) - b.isNegative().select(a, 0);
}

/// Expands `addui_extended`, `mulsi_extended` and `mului_extended` on emulated
/// types. They cannot be promoted, since the carry and the high half depend on
/// the width.
static LogicalResult expandExtendedOp(Operation *op, PatternRewriter &rewriter,
                                      const spirv::TargetEnv &targetEnv) {
  SmallVector<Expr, 3> x = getExprs(rewriter, op);
  Type element = x[0].getElementType();
  bool isEmulated = element.isInteger(1) || !isNativeScalar(element, targetEnv);
  // OpenCL C has no such functions, and PoCL 7.1 cannot link the instructions.
  // Without Int64 they must stay, since the emulation of i64 is built on them.
  if (!element.isIndex() && !targetEnv.allows(spirv::Capability::Shader) &&
      targetEnv.allows(spirv::Capability::Int64))
    isEmulated = true;
  // A native signed product of i64 is also expanded, to the unsigned one.
  // Lavapipe 26.2.3 miscompiles OpSMulExtended where the factors and the result
  // are narrowed to 16 bits.
  if (!isEmulated && element.isInteger(64) && isa<MulSIExtendedOp>(op)) {
    auto product = MulUIExtendedOp::create(rewriter, op->getLoc(), x[0], x[1]);
    rewriter.replaceOp(op,
                       {product.getLow(),
                        applySigns(x[0].wrap(product.getHigh()), x[0], x[1])});
    return success();
  }
  if (!isEmulated || x[0].getWidth() > 64)
    return failure();
  if (isa<AddUIExtendedOp>(op)) {
    Expr sum = x[0] + x[1];
    rewriter.replaceOp(op, {sum, sum < x[0]});
    return success();
  }

  unsigned width = x[0].getWidth();
  bool isSigned = isa<MulSIExtendedOp>(op);
  if (width <= 32) {
    unsigned wide = width <= 16 ? 32 : 64;
    Expr product = x[0].resize(wide, isSigned) * x[1].resize(wide, isSigned);
    rewriter.replaceOp(
        op, {product.resize(width), (product >> width).resize(width)});
    return success();
  }

  // No integer is wide enough for the whole product, so multiply as on paper,
  // in digits of 32 bits.
  Expr a = x[0].resize(64, isSigned), b = x[1].resize(64, isSigned);
  Expr aLow = a & UINT32_MAX, aHigh = a >> 32;
  Expr bLow = b & UINT32_MAX, bHigh = b >> 32;
  Expr first = aHigh * bLow + ((aLow * bLow) >> 32);
  Expr second = aLow * bHigh + (first & UINT32_MAX);
  Expr high = aHigh * bHigh + (first >> 32) + (second >> 32);
  if (isSigned)
    high = applySigns(high, a, b);
  Expr low = a * b;
  if (width < 64)
    high = (high << (64 - width)) | (low >> width);
  rewriter.replaceOp(op, {low.resize(width), high.resize(width)});
  return success();
}

/// Builds `arith.remf` on scalars, which is C's `fmod`, and exact. Vulkan
/// defines OpFRem as `x - y * trunc(x / y)`, which has no correct digit once
/// the quotient is large. So this is binary long division, in which each step
/// is exact:
///
///   step = |y|, rest = |x|
///   while step <= |x| / 2: step *= 2
///   while step >= |y|:
///     if rest >= step: rest -= step
///     step /= 2
static Expr buildRemainder(ArrayRef<Expr> x) {
  auto abs = [](const Expr &value) {
    return (value < 0).select(-value, value);
  };
  Expr dividend = abs(x[0]), divisor = abs(x[1]);
  Expr isDefined = (dividend < HUGE_VAL) & (divisor > 0);
  Expr isLarge = isDefined & (dividend >= divisor);
  // The tests of the step against zero look redundant beside `isLarge`. But a
  // driver may find a constant subnormal divisor positive as it compiles, and
  // flush it to zero as it runs, and then the loops would never end.
  Expr top = buildWhile(
      {divisor},
      [&](ArrayRef<Expr> step) {
        return isLarge & (step[0] > 0) & (step[0] <= dividend * 0.5);
      },
      [](ArrayRef<Expr> step) -> SmallVector<Expr> {
        return {step[0] * 2};
      })[0];
  Expr rest = buildWhile(
      {dividend, top},
      [&](ArrayRef<Expr> state) {
        return isLarge & (state[1] > 0) & (state[1] >= divisor);
      },
      [](ArrayRef<Expr> state) -> SmallVector<Expr> {
        return {(state[0] >= state[1]).select(state[0] - state[1], state[0]),
                state[1] * 0.5};
      })[0];
  Expr result = isLarge.select((x[0] < 0).select(-rest, rest), x[0]);
  return (isDefined & (top > 0)).select(result, NAN);
}

static LogicalResult expandRemF(Operation *op, PatternRewriter &rewriter,
                                const spirv::TargetEnv &targetEnv) {
  // `afn` allows the inexact OpFRem, and an emulated f64 has its own remainder.
  if (hasFastMath(op, FastMathFlags::afn) ||
      isEmulatedDouble(op->getResult(0).getType(), targetEnv))
    return failure();
  rewriter.replaceOp(op,
                     Value(mapScalars(getExprs(rewriter, op), buildRemainder)));
  return success();
}

/// Upstream has no pattern for the predicates `true` and `false`.
static LogicalResult foldConstantPredicate(CmpFOp op,
                                           PatternRewriter &rewriter) {
  bool isTrue = op.getPredicate() == CmpFPredicate::AlwaysTrue;
  if (!isTrue && op.getPredicate() != CmpFPredicate::AlwaysFalse)
    return failure();
  rewriter.replaceOp(op, Value(Expr(rewriter, op.getLoc(), op).like(isTrue)));
  return success();
}

/// Folds a `truncf` of a constant, which upstream does only if it is exact.
/// Front ends write f32 literals as truncated f64 constants, and those should
/// not bring f64 into a kernel.
static LogicalResult foldRoundedConstant(TruncFOp op,
                                         PatternRewriter &rewriter) {
  auto type = cast<FloatType>(getElementTypeOrSelf(op.getType()));
  const llvm::fltSemantics &semantics = type.getFloatSemantics();
  TypedAttr input;
  if (op.getRoundingmode() || !APFloat::semanticsHasInf(semantics) ||
      !matchPattern(op.getIn(), m_Constant(&input)))
    return failure();
  auto round = [&](APFloat value) {
    bool isInexact = false;
    value.convert(semantics, APFloat::rmNearestTiesToEven, &isInexact);
    return value;
  };
  if (auto scalar = dyn_cast<FloatAttr>(input))
    rewriter.replaceOpWithNewOp<ConstantOp>(
        op, FloatAttr::get(type, round(scalar.getValue())));
  else if (auto elements = dyn_cast<DenseFPElementsAttr>(input))
    rewriter.replaceOpWithNewOp<ConstantOp>(
        op, elements.mapValues(type, [&](const APFloat &value) {
          return round(value).bitcastToAPInt();
        }));
  else
    return failure();
  return success();
}

void tospirv::populateArithExpansions(const spirv::TargetEnv &targetEnv,
                                      RewritePatternSet &patterns) {
  populateCeilFloorDivExpandOpsPatterns(patterns);
  populateExpandScalingExtTruncPatterns(patterns);
  populateDoubleFolding(targetEnv, patterns);

  Rewrite promote = promoteTo(targetEnv);
  addRewrites<AddIOp, SubIOp, MulIOp>(
      patterns, [promote](Operation *op, PatternRewriter &rewriter) {
        return success(succeeded(expandBooleanArithmetic(op, rewriter)) ||
                       succeeded(promote(op, rewriter)));
      });
  addRewrites<DivUIOp, RemUIOp, ShLIOp, ShRUIOp, MinUIOp, MaxUIOp, FPToUIOp,
              IndexCastUIOp, AddFOp, SubFOp, MulFOp, DivFOp, NegFOp, MinimumFOp,
              MaximumFOp, MinNumFOp, MaxNumFOp>(patterns, promote);
  addRewrites<DivSIOp, RemSIOp, ShRSIOp, MinSIOp, MaxSIOp, SIToFPOp, FPToSIOp,
              IndexCastOp>(patterns, promoteTo(targetEnv, /*isSigned=*/true));
  addRewrites<SIToFPOp, UIToFPOp>(
      patterns, [&targetEnv](Operation *op, PatternRewriter &rewriter) {
        return expandIntegerToFloat(op, rewriter, targetEnv);
      });

  addRewrites<UIToFPOp>(
      patterns, [&targetEnv](Operation *op, PatternRewriter &rewriter) {
        // An i1 operand is not promoted, since upstream converts it with one
        // select.
        return computeInWiderTypes(op, rewriter, [&](Type type) {
          return type.isInteger(1) ? type : getComputeType(type, targetEnv);
        });
      });
  addRewrites<CmpIOp>(
      patterns, [&targetEnv](Operation *op, PatternRewriter &rewriter) {
        return promoteComparison(cast<CmpIOp>(op), rewriter, targetEnv);
      });
  addRewrites<AddUIExtendedOp, MulSIExtendedOp, MulUIExtendedOp>(
      patterns, [&targetEnv](Operation *op, PatternRewriter &rewriter) {
        return expandExtendedOp(op, rewriter, targetEnv);
      });
  addRewrites<RemFOp>(patterns, [promote, &targetEnv](
                                    Operation *op, PatternRewriter &rewriter) {
    return success(succeeded(promote(op, rewriter)) ||
                   succeeded(expandRemF(op, rewriter, targetEnv)));
  });
  addRewrites<CmpFOp>(
      patterns, [promote](Operation *op, PatternRewriter &rewriter) {
        return success(
            succeeded(foldConstantPredicate(cast<CmpFOp>(op), rewriter)) ||
            succeeded(promote(op, rewriter)));
      });
  addRewrites<TruncFOp>(patterns, [&targetEnv](Operation *op,
                                               PatternRewriter &rewriter) {
    auto truncation = cast<TruncFOp>(op);
    return success(succeeded(foldRoundedConstant(truncation, rewriter)) ||
                   succeeded(expandNarrowing(truncation, rewriter, targetEnv)));
  });
}
