//===- FoldDouble.cpp - f64 that is exactly f32 ---------------------------===//
//
// Emulating f64 is slow, and front ends often pass through f64 with values that
// f32 holds exactly. On a target without Float64, these Expand patterns move
// such ops to f32 ("single" precision), if that gives the same result:
//
//   %wide = arith.extf %x : f32 to f64
//   %negated = arith.negf %wide : f64
//
// becomes
//
//   %single = arith.negf %x : f32
//   %negated = arith.extf %single : f32 to f64
//
// The new `extf` shows that the result fits f32 too, so its users can be moved
// in their turn.
//
//===----------------------------------------------------------------------===//

#include "Arith/ArithPatterns.h"
#include "Common/DoublePatterns.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::arith;
using namespace mlir::tospirv;

/// The width of an f32's significand. It holds every integer of as many bits.
constexpr unsigned kSinglePrecision = 24;

static bool isDouble(Value value) {
  return getElementTypeOrSelf(value).isF64();
}

/// If `value` is an f64 constant, or a splat of one, returns it rounded to f32
/// in the direction `mode`. With no mode it must be exact. Returns nothing if
/// it would become subnormal, which a device may flush, or underflow to zero.
static std::optional<APFloat>
getSingleConstant(Value value, std::optional<llvm::RoundingMode> mode = {}) {
  APFloat number(0.0);
  if (!matchPattern(value, m_ConstantFloat(&number)))
    return std::nullopt;
  bool isInexact = false;
  number.convert(APFloat::IEEEsingle(),
                 mode.value_or(APFloat::rmNearestTiesToEven), &isInexact);
  bool isUsable = !isInexact || (mode && !number.isZero());
  if (!isUsable || number.isDenormal())
    return std::nullopt;
  return number;
}

/// Whether `value` is converted from an integer of at most `width` bits.
static bool isFromInteger(Value value, unsigned width) {
  Operation *op = value.getDefiningOp();
  return isa_and_present<SIToFPOp, UIToFPOp>(op) &&
         getElementTypeOrSelf(op->getOperand(0)).getIntOrFloatBitWidth() <=
             width;
}

/// Whether `value` can be an operand of an op that moves to f32: either it is
/// not an f64, or it is an f64 that f32 is known to hold exactly.
static bool fitsSingle(Value value) {
  return !isDouble(value) || value.getDefiningOp<ExtFOp>() ||
         isFromInteger(value, kSinglePrecision) || getSingleConstant(value);
}

/// Builds an op like `op` on `operands`, with f32 in place of an f64 result.
static Expr buildInSingle(OpBuilder &builder, Operation *op,
                          ValueRange operands) {
  Operation *copy = op->clone();
  copy->setOperands(operands);
  Expr result(builder, op->getLoc(), copy->getResult(0));
  if (isDouble(result))
    Value(result).setType(result.shapedLike(builder.getF32Type()));
  builder.insert(copy);
  return result;
}

/// Builds an f32 constant of the shape of `like`.
static Value buildSingleConstant(OpBuilder &builder, Value like,
                                 const APFloat &number) {
  Type f32 = builder.getF32Type();
  TypedAttr attr = FloatAttr::get(f32, number);
  if (auto shaped = dyn_cast<ShapedType>(like.getType()))
    attr = DenseElementsAttr::get(shaped.clone(f32), attr);
  return ConstantOp::create(builder, like.getLoc(), attr);
}

/// Returns the f32 that equals `value`, which must satisfy `fitsSingle`. A
/// value that is not an f64 is returned as it is.
static Value getSingle(OpBuilder &builder, Value value) {
  if (!isDouble(value))
    return value;
  if (std::optional<APFloat> number = getSingleConstant(value))
    return buildSingleConstant(builder, value, *number);
  Operation *source = value.getDefiningOp();
  if (isa<ExtFOp>(source))
    return getExprs(builder, source)[0].convert(builder.getF32Type());
  return buildInSingle(builder, source, source->getOperands());
}

/// Builds `op` in f32 if all its operands fit.
static std::optional<Expr> moveToSingle(OpBuilder &builder, Operation *op) {
  if (!llvm::all_of(op->getOperands(), fitsSingle))
    return std::nullopt;
  return buildInSingle(builder, op,
                       llvm::map_to_vector(op->getOperands(), [&](Value value) {
                         return getSingle(builder, value);
                       }));
}

/// Moves an op that does not round: it tests its operands, or gives one of
/// them, perhaps with another sign or without its fraction.
static LogicalResult foldExactOp(Operation *op, PatternRewriter &rewriter) {
  std::optional<Expr> result = moveToSingle(rewriter, op);
  if (!result)
    return failure();
  if (isDouble(op->getResult(0)))
    result = result->convert(rewriter.getF64Type());
  rewriter.replaceOp(op, Value(*result));
  return success();
}

/// Moves a comparison to f32, even one with a constant `c` that f32 does not
/// hold. No f32 lies between `c` and its two neighbors in f32. So for an f32
/// `x`, `x < c` is `x < above(c)`, and `x <= c` is `x <= below(c)`.
static LogicalResult foldComparison(Operation *op, PatternRewriter &rewriter) {
  if (succeeded(foldExactOp(op, rewriter)))
    return success();
  using enum CmpFPredicate;
  CmpFPredicate predicate = cast<CmpFOp>(op).getPredicate();
  bool roundsUp = llvm::is_contained({OLT, ULT, OGE, UGE}, predicate);
  if (!roundsUp && !llvm::is_contained({OLE, ULE, OGT, UGT}, predicate))
    return failure();

  // `roundsUp` is for a constant on the right. On the left it is reversed.
  unsigned side = fitsSingle(op->getOperand(0)) ? 1 : 0;
  if (side == 0)
    roundsUp = !roundsUp;
  std::optional<APFloat> bound = getSingleConstant(
      op->getOperand(side),
      roundsUp ? APFloat::rmTowardPositive : APFloat::rmTowardNegative);
  if (!bound || !fitsSingle(op->getOperand(1 - side)))
    return failure();
  SmallVector<Value, 2> operands(2);
  operands[side] = buildSingleConstant(rewriter, op->getOperand(side), *bound);
  operands[1 - side] = getSingle(rewriter, op->getOperand(1 - side));
  rewriter.replaceOp(op, Value(buildInSingle(rewriter, op, operands)));
  return success();
}

/// Moves a truncation above a select that has a constant side:
///
///   truncf(select(%c, %x, %constant))
///     -> select(%c, truncf(%x), truncf(%constant))
///
/// The constant's truncation folds, so this costs no more, and that of the
/// other side may now fold too.
static std::optional<Expr> truncateSides(OpBuilder &builder, TruncFOp op) {
  auto select = op.getIn().getDefiningOp<SelectOp>();
  if (!select || !select->hasOneUse() ||
      !(matchPattern(select.getTrueValue(), m_Constant()) ||
        matchPattern(select.getFalseValue(), m_Constant())))
    return std::nullopt;
  Expr ifTrue = buildInSingle(builder, op, select.getTrueValue());
  Expr ifFalse = buildInSingle(builder, op, select.getFalseValue());
  return ifTrue.wrap(select.getCondition()).select(ifTrue, ifFalse);
}

/// Returns the result of `op`, a truncation of an f64, if it can be computed
/// with less work in f64.
static std::optional<Expr> truncateInSingle(OpBuilder &builder, TruncFOp op) {
  Value input = op.getIn();
  bool isToSingle = getElementTypeOrSelf(op.getType()).isF32();
  if (fitsSingle(input))
    return isToSingle ? Expr(builder, op.getLoc(), getSingle(builder, input))
                      : moveToSingle(builder, op);

  // Rounding to f64 and then to f32 is rounding once to f32, if the first is
  // exact, as it is for an i32. The same holds for one sum, difference or
  // product of f32 numbers, since f64 has more than twice their digits. Vulkan
  // does not round quotients and roots correctly, so those stay.
  Operation *source = input.getDefiningOp();
  if (isToSingle && !op.getRoundingmode() &&
      (isFromInteger(input, 32) ||
       isa_and_present<AddFOp, SubFOp, MulFOp>(source)))
    return moveToSingle(builder, source);
  return truncateSides(builder, op);
}

static LogicalResult foldTruncation(Operation *op, PatternRewriter &rewriter) {
  std::optional<Expr> result = truncateInSingle(rewriter, cast<TruncFOp>(op));
  if (!result)
    return failure();
  rewriter.replaceOp(op, Value(*result));
  return success();
}

void tospirv::populateDoubleFolding(const spirv::TargetEnv &targetEnv,
                                    RewritePatternSet &patterns) {
  if (!isEmulatedDouble(Float64Type::get(patterns.getContext()), targetEnv))
    return;
  auto onDoubles = [](LogicalResult (*fold)(Operation *, PatternRewriter &)) {
    return [fold](Operation *op, PatternRewriter &rewriter) {
      return success(llvm::any_of(op->getOperands(), isDouble) &&
                     succeeded(fold(op, rewriter)));
    };
  };
  addRewrites<SelectOp, NegFOp, MaximumFOp, MaxNumFOp, MinimumFOp, MinNumFOp,
              FPToSIOp, FPToUIOp, math::AbsFOp, math::CopySignOp, math::CeilOp,
              math::FloorOp, math::RoundEvenOp, math::RoundOp, math::TruncOp,
              math::IsInfOp, math::IsNaNOp>(patterns, onDoubles(foldExactOp));
  addRewrites<CmpFOp>(patterns, onDoubles(foldComparison));
  addRewrites<TruncFOp>(patterns, onDoubles(foldTruncation));
}
