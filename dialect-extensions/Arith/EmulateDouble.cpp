//===- EmulateDouble.cpp - Arith ops on the bits of an f64 ----------------===//
//
// Arith's patterns for the Double step of the Emulate phase, which runs on
// targets without Float64. Each f64 operand arrives as the i64 with its bits.
// The arithmetic is in Common/SoftDouble.h; long formulas become calls, as
// Common/DoublePatterns.h describes, and short ones are built in place.
//
//===----------------------------------------------------------------------===//

#include "Arith/ArithPatterns.h"
#include "Common/DoublePatterns.h"
#include "Common/SoftDouble.h"

using namespace mlir;
using namespace mlir::arith;
using namespace mlir::tospirv;

using Operands = ArrayRef<Expr>;

/// Maps the bits of an f64 that is not NaN to its *rank*: a signed integer such
/// that ranks compare as the numbers do. Both zeros have the rank 0.
static Expr getRank(const Expr &x) {
  return x.isNegative().select(-soft::abs(x), x);
}

static Expr emulateComparison(Operation *op, Operands x) {
  using enum CmpFPredicate;
  Expr isUnordered = soft::isNaN(x[0]) | soft::isNaN(x[1]);
  CmpFPredicate predicate = cast<CmpFOp>(op).getPredicate();
  auto compare = [&](CmpIPredicate onRanks, CmpFPredicate ordered) {
    Expr holds = getRank(x[0]).compare(onRanks, getRank(x[1]));
    return predicate == ordered ? holds & (isUnordered ^ 1)
                                : holds | isUnordered;
  };
  switch (predicate) {
  case AlwaysFalse:
  case AlwaysTrue:
    return isUnordered.like(predicate == AlwaysTrue);
  case ORD:
    return isUnordered ^ 1;
  case UNO:
    return isUnordered;
  case OEQ:
  case UEQ:
    return compare(CmpIPredicate::eq, OEQ);
  case ONE:
  case UNE:
    return compare(CmpIPredicate::ne, ONE);
  case OLT:
  case ULT:
    return compare(CmpIPredicate::slt, OLT);
  case OLE:
  case ULE:
    return compare(CmpIPredicate::sle, OLE);
  case OGT:
  case UGT:
    return compare(CmpIPredicate::sgt, OGT);
  case OGE:
  case UGE:
    return compare(CmpIPredicate::sge, OGE);
  }
  llvm_unreachable("unknown predicate");
}

static Expr emulateExtremum(Operation *op, Operands x) {
  // As signed integers, the bits of two numbers are in the numbers' order,
  // unless both are negative, when it is reversed. Unlike ranks, this puts -0
  // below +0.
  Expr isLess =
      x[0].compare(CmpIPredicate::slt, x[1]) ^ (x[0] & x[1]).isNegative();
  bool isMax = isa<MaximumFOp, MaxNumFOp>(op);
  Expr result = isMax ? isLess.select(x[1], x[0]) : isLess.select(x[0], x[1]);
  // If one operand is NaN, `maxnumf` and `minnumf` return the other one.
  // `maximumf` and `minimumf` return the NaN.
  bool skipsNaN = isa<MaxNumFOp, MinNumFOp>(op);
  result = soft::isNaN(x[0]).select(skipsNaN ? x[1] : x[0], result);
  return soft::isNaN(x[1]).select(skipsNaN ? x[0] : x[1], result);
}

static Expr emulateExtension(Operation *, Operands x) {
  return soft::fromF32(x[0].convert(x[0].getBuilder().getF32Type()).getBits());
}

/// A narrower result than f32 is reached by way of f32. The first step rounds
/// to odd, so that the two steps together round only once.
static Expr emulateTruncation(Operation *op, Operands x) {
  auto truncation = cast<TruncFOp>(op);
  OpBuilder &builder = x[0].getBuilder();
  Type f32 = builder.getF32Type();
  if (truncation.getType() == f32)
    return soft::toF32(x[0], truncation.getRoundingmode().value_or(
                                 RoundingMode::to_nearest_even))
        .to<BitcastOp>(f32);
  return x[0].wrap(TruncFOp::create(builder, op->getLoc(), truncation.getType(),
                                    soft::toOddF32(x[0]).to<BitcastOp>(f32),
                                    truncation.getRoundingmodeAttr(),
                                    truncation.getFastmathAttr()));
}

void tospirv::populateArithDoubleEmulation(const TypeEmulator &emulator,
                                           RewritePatternSet &patterns) {
  BitsFormula sum = outlined(emulator, "add",
                             [](Operands x) { return soft::add(x[0], x[1]); });
  addBitsFormula<AddFOp>(emulator, patterns, sum);
  addBitsFormula<SubFOp>(emulator, patterns, [sum](Operation *op, Operands x) {
    return sum(op, {x[0], soft::negate(x[1])});
  });
  addBitsFormula<MulFOp>(emulator, patterns,
                         outlined(emulator, "multiply", [](Operands x) {
                           return soft::multiply(x[0], x[1]);
                         }));
  addBitsFormula<DivFOp>(emulator, patterns,
                         outlined(emulator, "divide", [](Operands x) {
                           return soft::divide(x[0], x[1]);
                         }));
  addBitsFormula<RemFOp>(emulator, patterns,
                         outlined(emulator, "remainder", [](Operands x) {
                           return soft::remainder(x[0], x[1]);
                         }));
  addBitsFormula<NegFOp>(emulator, patterns, [](Operation *, Operands x) {
    return soft::negate(x[0]);
  });
  addBitsFormula<CmpFOp>(emulator, patterns, emulateComparison);
  addBitsFormula<MaximumFOp, MaxNumFOp, MinimumFOp, MinNumFOp>(
      emulator, patterns, emulateExtremum);

  addConstantEmulation(emulator, patterns);
  addBitsFormula<BitcastOp>(emulator, patterns,
                            [](Operation *, Operands x) { return x[0]; });
  addBitsFormula<ExtFOp>(emulator, patterns, emulateExtension);
  addBitsFormula<TruncFOp>(emulator, patterns, emulateTruncation);
  addBitsFormula<SIToFPOp, UIToFPOp>(
      emulator, patterns, [](Operation *op, Operands x) {
        return soft::fromInteger(x[0], isa<SIToFPOp>(op));
      });
  addBitsFormula<FPToSIOp, FPToUIOp>(
      emulator, patterns, [](Operation *op, Operands x) {
        return soft::toInteger(x[0]).resize(
            op->getResult(0).getType().getIntOrFloatBitWidth());
      });
}
