//===- EmulateWide.cpp - i64 in two words ---------------------------------===//
//
// Arith's patterns for the Wide step of the Emulate phase. On a target without
// Int64, it replaces each i64 by two i32, the low half and the high half:
//
//   %sum = arith.addi %a, %b : i64
//
// becomes
//
//   %low = arith.addi %aLow, %bLow : i32
//   %wrapped = arith.cmpi ult, %low, %aLow : i32
//   %carry = arith.extui %wrapped : i1 to i32
//   %partial = arith.addi %aHigh, %bHigh : i32
//   %high = arith.addi %partial, %carry : i32
//
// No op becomes a loop or a branch, not even a division. So work on constant
// halves folds away, and invocations do not diverge.
//
//===----------------------------------------------------------------------===//

#include "Arith/ArithPatterns.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

using namespace mlir;
using namespace mlir::arith;
using namespace mlir::tospirv;

namespace {
/// The halves of an i64.
struct Pair {
  Expr low, high;

  static Pair extend(const Expr &word, bool isSigned = false) {
    return {word, isSigned ? word.apply<ShRSIOp>(31) : word.like(0)};
  }
  Pair operator+(const Pair &other) const {
    Expr sum = low + other.low;
    return {sum, high + other.high + (sum < low).resize(32)};
  }
  Pair operator-(const Pair &other) const {
    return {low - other.low, high - other.high - (low < other.low).resize(32)};
  }
  Pair operator*(const Pair &other) const {
    auto product =
        MulUIExtendedOp::create(low.getBuilder(), low.getLoc(), low, other.low);
    return {low.wrap(product.getLow()),
            low.wrap(product.getHigh()) + low * other.high + high * other.low};
  }
  Expr isLess(const Pair &other, bool isSigned) const {
    Expr byHigh = high.compare(
        isSigned ? CmpIPredicate::slt : CmpIPredicate::ult, other.high);
    return high.eq(other.high).select(low < other.low, byHigh);
  }
  /// Returns this pair, or `other` where `condition` holds.
  Pair unless(const Expr &condition, const Pair &other) const {
    return {condition.select(other.low, low),
            condition.select(other.high, high)};
  }
  Pair negateIf(const Expr &condition) const {
    return unless(condition, extend(low.like(0)) - *this);
  }
  Pair abs() const { return negateIf(high.isNegative()); }
};

/// The values that replace an op's result.
struct Result : SmallVector<Value, 2> {
  Result(const Expr &value) { push_back(value); }
  Result(const Pair &pair) { append({pair.low, pair.high}); }
};
} // namespace

//===----------------------------------------------------------------------===//
// Conversions to and from floats
//===----------------------------------------------------------------------===//

/// Converts an unsigned value to f32 or f64. Vulkan may round a conversion
/// either way, so the value is converted in two parts that are exact, and only
/// their sum rounds.
static Expr toFloat(const Pair &value, Type type) {
  auto convert = [&](const Expr &word) { return word.to<UIToFPOp>(type); };
  if (type.isF64())
    return convert(value.high) * 0x1p32 + convert(value.low);
  // Two exact f32 hold 48 bits. A larger value is shifted right by 16 first,
  // and its last bit is set if any nonzero bits were lost, so that it rounds as
  // the whole value would.
  Expr isLarge = value.high > 0xffff;
  Expr lost = (value.low & 0xffff).ne(0).resize(32);
  Pair cut =
      value.unless(isLarge, {(value.low >> 16) | (value.high << 16) | lost,
                             value.high >> 16});
  Expr sum = convert((cut.high << 8) | (cut.low >> 24)) * 0x1p24 +
             convert(cut.low & 0xffffff);
  return isLarge.select(sum * 0x1p16, sum);
}

/// Converts an f32 or f64 in [0, 2^64), rounding toward zero. Taking the high
/// half away from the float is exact, and leaves the low half.
static Pair fromFloat(const Expr &value) {
  Type word = value.getBuilder().getI32Type();
  Expr high = (value * 0x1p-32).to<FPToUIOp>(word);
  Expr rest = value - high.to<UIToFPOp>(value.getType()) * 0x1p32;
  return {rest.to<FPToUIOp>(word), high};
}

static Result emulateToFloat(Operation *op, ArrayRef<Pair> x) {
  Type type = op->getResult(0).getType();
  Type wide = type.isF64() ? type : Float32Type::get(op->getContext());
  if (isa<UIToFPOp>(op))
    return toFloat(x[0], wide).convert(type);
  Expr size = toFloat(x[0].abs(), wide);
  return x[0].high.isNegative().select(-size, size).convert(type);
}

static Result emulateFromFloat(Operation *op, ArrayRef<Pair> x) {
  Expr value = x[0].low;
  if (value.getWidth() < 32)
    value = value.convert(value.getBuilder().getF32Type());
  // Even `fptoui` takes the absolute value. It is defined for operands down to
  // just above -1, which give 0.
  Expr isNegative = value < 0;
  Pair size = fromFloat(isNegative.select(-value, value));
  return isa<FPToSIOp>(op) ? size.negateIf(isNegative) : size;
}

/// Casts between an i64 and a native f64. `arith.bitcast` cannot change the
/// number of elements, but OpBitcast can, so this builds `spirv` ops.
static Result emulateBitcast(Operation *op, ArrayRef<Pair> x) {
  const Expr &value = x[0].low;
  OpBuilder &builder = value.getBuilder();
  auto words = VectorType::get(2, builder.getI32Type());
  if (value.getType().isF64()) {
    Value bits = spirv::BitcastOp::create(builder, op->getLoc(), words, value);
    auto half = [&](int32_t index) {
      return value.wrap(spirv::CompositeExtractOp::create(builder, op->getLoc(),
                                                          bits, index));
    };
    return Pair{half(0), half(1)};
  }
  Value bits = spirv::CompositeConstructOp::create(
      builder, op->getLoc(), words, ValueRange{x[0].low, x[0].high});
  return value.wrap(spirv::BitcastOp::create(builder, op->getLoc(),
                                             builder.getF64Type(), bits));
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

/// Returns the unsigned quotient and remainder. Each round estimates in f32
/// what is left of the quotient, and takes that multiple of the divisor off the
/// remainder. With Vulkan's error bounds an estimate is off by less than
/// 2^-19.8, so scaled by 1 - 2^-19 it is never too large and removes 18 bits.
/// After four rounds the quotient is short by at most one.
static std::pair<Pair, Pair> divide(const Pair &dividend, const Pair &divisor) {
  constexpr double kUnderestimate = 1 - 0x1p-19;
  constexpr int kRounds = 4;
  Type f32 = dividend.low.getBuilder().getF32Type();
  auto estimate = [&](const Pair &value) {
    return value.high.to<UIToFPOp>(f32) * 0x1p32 + value.low.to<UIToFPOp>(f32);
  };
  Expr denominator = estimate(divisor);
  Expr reciprocal = denominator.like(kUnderestimate) / denominator;
  Pair quotient = Pair::extend(dividend.low.like(0));
  Pair rest = dividend;
  for (int round = 0; round < kRounds; ++round) {
    Pair part = fromFloat(estimate(rest) * reciprocal);
    quotient = quotient + part;
    rest = rest - part * divisor;
  }
  Expr isShort = rest.isLess(divisor, /*isSigned=*/false) ^ 1;
  return {quotient + Pair::extend(isShort.resize(32)),
          rest.unless(isShort, rest - divisor)};
}

static Result emulateDivision(Operation *op, ArrayRef<Pair> x) {
  if (isa<DivUIOp, RemUIOp>(op)) {
    auto [quotient, rest] = divide(x[0], x[1]);
    return isa<DivUIOp>(op) ? quotient : rest;
  }
  auto [quotient, rest] = divide(x[0].abs(), x[1].abs());
  return isa<DivSIOp>(op)
             ? quotient.negateIf((x[0].high ^ x[1].high).isNegative())
             : rest.negateIf(x[0].high.isNegative());
}

/// Shifts both halves by the amount modulo 32, which gives `near`, and moves
/// them by a whole word if the amount is 32 or more. The bits that cross
/// between the halves move by `32 - amount`. As a shift by 32 is undefined,
/// they move by 1 and then by `31 - amount`, which is `amount ^ 31`.
static Result emulateShift(Operation *op, ArrayRef<Pair> x) {
  auto [low, high] = x[0];
  Expr amount = x[1].low & 31;
  Expr skipsWord = x[1].low > 31;
  if (isa<ShLIOp>(op)) {
    Pair near{low << amount, (high << amount) | (low >> 1 >> (amount ^ 31))};
    return near.unless(skipsWord, {low.like(0), near.low});
  }
  bool isSigned = isa<ShRSIOp>(op);
  Pair near{(low >> amount) | (high << 1 << (amount ^ 31)),
            isSigned ? high.apply<ShRSIOp>(amount) : high >> amount};
  return near.unless(skipsWord, Pair::extend(near.high, isSigned));
}

static Result emulateComparison(Operation *op, ArrayRef<Pair> x) {
  using enum CmpIPredicate;
  CmpIPredicate predicate = cast<CmpIOp>(op).getPredicate();
  if (predicate == eq)
    return x[0].low.eq(x[1].low) & x[0].high.eq(x[1].high);
  if (predicate == ne)
    return x[0].low.ne(x[1].low) | x[0].high.ne(x[1].high);
  // Every ordering is `<`, perhaps with its operands swapped, perhaps negated:
  // `a <= b` is `!(b < a)`.
  bool isSigned = llvm::is_contained({slt, sle, sgt, sge}, predicate);
  bool isSwapped = llvm::is_contained({sgt, ugt, sle, ule}, predicate);
  bool isNegated = llvm::is_contained({sle, ule, sge, uge}, predicate);
  Expr isLess =
      isSwapped ? x[1].isLess(x[0], isSigned) : x[0].isLess(x[1], isSigned);
  return isNegated ? isLess ^ 1 : isLess;
}

static Result emulateMinMax(Operation *op, ArrayRef<Pair> x) {
  Expr isLess = x[0].isLess(x[1], isa<MinSIOp, MaxSIOp>(op));
  return isa<MinSIOp, MinUIOp>(op) ? x[1].unless(isLess, x[0])
                                   : x[0].unless(isLess, x[1]);
}

static Result emulateIntegerCast(Operation *op, ArrayRef<Pair> x) {
  Type type = op->getResult(0).getType();
  bool isSigned = isa<ExtSIOp, IndexCastOp>(op);
  Expr value = x[0].low;
  auto castIndex = [&](Type to) {
    return isSigned ? value.to<IndexCastOp>(to) : value.to<IndexCastUIOp>(to);
  };
  if (type.isIndex())
    return castIndex(type);
  if (isa<TruncIOp>(op))
    return value.resize(type.getIntOrFloatBitWidth());
  if (value.getType().isIndex())
    value = castIndex(value.getBuilder().getI32Type());
  return Pair::extend(value.resize(32, isSigned), isSigned);
}

/// Returns a conversion that hands `emulate` the operands as pairs. An operand
/// that is not an i64 is a single value, which `emulate` finds in `low`.
static Conversion onPairs(Result (*emulate)(Operation *, ArrayRef<Pair>)) {
  return [emulate](Operation *op, ArrayRef<ValueRange> operands,
                   ConversionPatternRewriter &rewriter) {
    auto isTooWide = [](Type type) {
      return type.isIntOrFloat() && type.getIntOrFloatBitWidth() > 64;
    };
    if (isTooWide(op->getOperand(0).getType()) ||
        isTooWide(op->getResult(0).getType()))
      return failure();
    SmallVector<Pair, 2> pairs;
    for (ValueRange halves : operands)
      pairs.push_back({Expr(rewriter, op->getLoc(), halves.front()),
                       Expr(rewriter, op->getLoc(), halves.back())});
    Result result = emulate(op, pairs);
    rewriter.replaceOpWithMultiple(op, {ValueRange(result)});
    return success();
  };
}

static LogicalResult emulateConstant(Operation *op, ArrayRef<ValueRange>,
                                     ConversionPatternRewriter &rewriter) {
  APInt bits = cast<IntegerAttr>(cast<ConstantOp>(op).getValue()).getValue();
  SmallVector<Value, 2> halves;
  for (unsigned begin : {0, 32})
    halves.push_back(ConstantOp::create(
        rewriter, op->getLoc(),
        IntegerAttr::get(rewriter.getI32Type(), bits.extractBits(32, begin))));
  rewriter.replaceOpWithMultiple(op, {ValueRange(halves)});
  return success();
}

static Result emulateAddSubMul(Operation *op, ArrayRef<Pair> x) {
  if (isa<AddIOp>(op))
    return x[0] + x[1];
  return isa<SubIOp>(op) ? x[0] - x[1] : x[0] * x[1];
}

void tospirv::populateArithWideEmulation(const TypeEmulator &emulator,
                                         RewritePatternSet &patterns) {
  addConversions<ConstantOp>(emulator, patterns, emulateConstant);
  addConversions<AddIOp, SubIOp, MulIOp>(emulator, patterns,
                                         onPairs(emulateAddSubMul));
  addConversions<DivSIOp, DivUIOp, RemSIOp, RemUIOp>(emulator, patterns,
                                                     onPairs(emulateDivision));
  addConversions<ShLIOp, ShRSIOp, ShRUIOp>(emulator, patterns,
                                           onPairs(emulateShift));
  addConversions<CmpIOp>(emulator, patterns, onPairs(emulateComparison));
  addConversions<MinSIOp, MinUIOp, MaxSIOp, MaxUIOp>(emulator, patterns,
                                                     onPairs(emulateMinMax));
  addConversions<ExtSIOp, ExtUIOp, TruncIOp, IndexCastOp, IndexCastUIOp>(
      emulator, patterns, onPairs(emulateIntegerCast));
  addConversions<SIToFPOp, UIToFPOp>(emulator, patterns,
                                     onPairs(emulateToFloat));
  addConversions<FPToSIOp, FPToUIOp>(emulator, patterns,
                                     onPairs(emulateFromFloat));
  addConversions<BitcastOp>(emulator, patterns, onPairs(emulateBitcast));
}
