//===- Rounding.cpp - Conversions that round as the program says ----------===//
//
// Arith's conversions to a float round to nearest even. Vulkan lets them round
// either way, unless the kernel has the execution mode RoundingModeRTE, which
// `finish-spirv` requests where the target offers it. On other targets these
// Expand patterns give the device only conversions whose rounding cannot
// matter:
//
// - A `truncf` rounds in integer arithmetic, as FloatFormats.cpp describes.
// - An integer is converted in two parts that are both exact. They are then
//   added, and Vulkan does require a sum to be correctly rounded.
//
//===----------------------------------------------------------------------===//

#include "Arith/ArithPatterns.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::arith;
using namespace mlir::tospirv;

/// Whether the target has both the operand type and the result type of `op`.
/// Conversions of emulated types round in their own patterns.
static bool isNativeConversion(Operation *op,
                               const spirv::TargetEnv &targetEnv) {
  auto isNative = [&](Value value) {
    return isNativeScalar(getElementTypeOrSelf(value), targetEnv);
  };
  return isNative(op->getOperand(0)) && isNative(op->getResult(0));
}

LogicalResult tospirv::expandNarrowing(TruncFOp op, PatternRewriter &rewriter,
                                       const spirv::TargetEnv &targetEnv) {
  if (!isNativeConversion(op, targetEnv))
    return failure();
  // OpenCL rounds to nearest even, or in any other mode that SPIR-V can name.
  if (!targetEnv.allows(spirv::Capability::Shader) &&
      op.getRoundingmode() != RoundingMode::to_nearest_away)
    return failure();
  Expr input(rewriter, op.getLoc(), op.getIn());
  auto type = cast<FloatType>(getElementTypeOrSelf(op.getType()));
  // The execution mode is trusted only for a step to half the width. Lavapipe
  // takes f64 to f16 by way of f32, and so rounds twice.
  bool isNearestEven = targetEnv.allows(spirv::Capability::RoundingModeRTE) &&
                       input.getWidth() == 2 * type.getWidth();
  // An op that states a rounding mode is always expanded. Vulkan allows the
  // decoration for that only if the result is stored at once, and only for two
  // of arith's five modes.
  if (!op.getRoundingmode() &&
      (isNearestEven || hasFastMath(op, FastMathFlags::afn)))
    return failure();
  Expr bits = encodeFloat(input, type, op.getRoundingmode());
  rewriter.replaceOp(op,
                     Value(bits.resize(type.getWidth()).to<BitcastOp>(type)));
  return success();
}

/// Returns an upper bound on the bits of significand that a float needs to hold
/// the integer `value` exactly. Looking at the op that defines it spares the
/// conversions of small values, and stops the exact parts that this file builds
/// from being split again.
static unsigned countDigits(Value value, bool isSigned) {
  unsigned width = getElementTypeOrSelf(value).getIntOrFloatBitWidth();
  Operation *op = value.getDefiningOp();
  if (isa_and_nonnull<ExtUIOp>(op) ||
      (isSigned && isa_and_nonnull<ExtSIOp>(op)))
    return getElementTypeOrSelf(op->getOperand(0)).getIntOrFloatBitWidth();
  APInt constant;
  if (!isa_and_nonnull<AndIOp, ShRUIOp, ShRSIOp>(op) ||
      !matchPattern(op->getOperand(1), m_ConstantInt(&constant)))
    return width;
  if (isa<AndIOp>(op))
    return constant.getActiveBits() -
           std::min(constant.countr_zero(), constant.getActiveBits());
  return isSigned || isa<ShRUIOp>(op) ? width - constant.getLimitedValue(width)
                                      : width;
}

/// Converts the two parts of `value` exactly, and lets their sum round. The low
/// part has `split` bits.
static Expr convertInParts(const Expr &value, Type type, bool isSigned,
                           unsigned split) {
  Expr high = isSigned ? value.apply<ShRSIOp>(split).to<SIToFPOp>(type)
                       : (value >> split).to<UIToFPOp>(type);
  Expr low = value & llvm::maskTrailingOnes<uint64_t>(split);
  return high * std::ldexp(1.0, static_cast<int>(split)) +
         low.to<UIToFPOp>(type);
}

/// Converts an i64 to f32. Two exact f32 hold 48 bits. A larger value is
/// shifted right by 16 first, and its last bit is set if any nonzero bits were
/// lost, so that it rounds as the whole value would.
static Expr convertLongToSingle(const Expr &value, bool isSigned) {
  Type f32 = value.getBuilder().getF32Type();
  Expr isLarge = ((isSigned ? value + (int64_t(1) << 47) : value) >> 48).ne(0);
  Expr upper = isSigned ? value.apply<ShRSIOp>(16) : value >> 16;
  Expr cut = isLarge.select(upper | (value & 0xffff).ne(0).resize(64), value);
  Expr high = (cut >> 24).resize(32);
  Expr sum = high.to<SIToFPOp>(f32) * 0x1p24 +
             (cut.resize(32) & 0xffffff).to<UIToFPOp>(f32);
  return isLarge.select(sum * 0x1p16, sum);
}

LogicalResult tospirv::expandIntegerToFloat(Operation *op,
                                            PatternRewriter &rewriter,
                                            const spirv::TargetEnv &targetEnv) {
  if (!isNativeConversion(op, targetEnv) ||
      !targetEnv.allows(spirv::Capability::Shader) ||
      targetEnv.allows(spirv::Capability::RoundingModeRTE))
    return failure();
  Expr value = getExprs(rewriter, op)[0];
  auto type = cast<FloatType>(getElementTypeOrSelf(op->getResult(0)));
  bool isSigned = isa<SIToFPOp>(op);
  if (countDigits(value, isSigned) <= type.getFPMantissaWidth())
    return failure();

  Expr result = [&] {
    // Every integer that does not overflow f16 is exact in f32, so going
    // through f32 rounds only once.
    if (type.isF16()) {
      Type f32 = rewriter.getF32Type();
      return (isSigned ? value.to<SIToFPOp>(f32) : value.to<UIToFPOp>(f32))
          .convert(type);
    }
    if (value.getWidth() > type.getWidth())
      return convertLongToSingle(value, isSigned);
    return convertInParts(value, type, isSigned, value.getWidth() / 2);
  }();
  rewriter.replaceOp(op, Value(result));
  return success();
}
