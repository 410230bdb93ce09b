//===- EmulateNarrow.cpp - Casts of narrow scalars ------------------------===//
//
// Arith's patterns for the Narrow step of the Emulate phase. It replaces each
// scalar that the target lacks, such as an i8 or a bf16, by its *carrier*: an
// i32 or i64 with the scalar's bits at the low end and zeros above them.
//
// Expand.cpp has already moved all arithmetic to wider types, so only casts and
// constants are left to emulate here. Each must leave the upper bits zero:
//
//   %byte = arith.trunci %x : i32 to i8
//   %y = arith.extsi %byte : i8 to i32
//
// becomes
//
//   %byte = arith.andi %x, %c255 : i32
//   %top = arith.shli %byte, %c24 : i32
//   %y = arith.shrsi %top, %c24 : i32
//
//===----------------------------------------------------------------------===//

#include "Arith/ArithPatterns.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::arith;
using namespace mlir::tospirv;

namespace {
/// A cast whose operand, result or both have an emulated type.
struct Cast {
  Operation *op;
  /// The converted operand: a carrier if `from` is emulated.
  Expr input;
  /// The op's original types.
  Type from, to;
  /// The carrier of `to`, or `to` itself if the target has that type.
  Type carrier;
  /// Whether GLSL's UnpackHalf2x16 is available. It needs no Float16.
  bool canUnpackHalves;

  bool isFromEmulated() const { return input.getType() != from; }
  bool isToEmulated() const { return carrier != to; }
};
} // namespace

static Value emulateIntegerCast(const Cast &cast) {
  bool isSigned = isa<ExtSIOp>(cast.op);
  Expr value = cast.input;
  if (isSigned && cast.isFromEmulated()) {
    unsigned spare = value.getWidth() - cast.from.getIntOrFloatBitWidth();
    value = (value << spare).apply<ShRSIOp>(spare);
  }
  value = value.resize(cast.carrier.getIntOrFloatBitWidth(), isSigned);
  if (!cast.isToEmulated() || isa<ExtUIOp>(cast.op))
    return value;
  return value &
         llvm::maskTrailingOnes<uint64_t>(cast.to.getIntOrFloatBitWidth());
}

/// Returns element 0 of `pair`, the two floats that were made from `word`.
static Value getLowHalf(const Expr &word, Value pair) {
  return spirv::CompositeExtractOp::create(word.getBuilder(), word.getLoc(),
                                           pair, 0);
}

/// Returns an i32 whose low 16 bits are those of `carrier`. If those were cut
/// out of another word, it is that one.
static Value getUnmasked(Value carrier) {
  APInt mask;
  if (auto masked = carrier.getDefiningOp<AndIOp>();
      masked && matchPattern(masked.getRhs(), m_ConstantInt(&mask)) &&
      mask == UINT16_MAX)
    return masked.getLhs();
  auto extension = carrier.getDefiningOp<ExtUIOp>();
  auto cut = extension ? extension.getIn().getDefiningOp<TruncIOp>() : nullptr;
  return cut && cut.getType().isInteger(16) &&
                 cut.getIn().getType() == carrier.getType()
             ? cut.getIn()
             : carrier;
}

/// Returns the f32 for the `carrier` of an f16. One instruction converts either
/// half of a word, so a half that comes from one needs no shift and no mask.
static Expr unpackHalf(const Expr &carrier) {
  Value word = getUnmasked(carrier);
  APInt distance;
  auto shift = word.getDefiningOp<ShRUIOp>();
  bool isHigh = shift &&
                matchPattern(shift.getRhs(), m_ConstantInt(&distance)) &&
                distance == 16;
  OpBuilder &builder = carrier.getBuilder();
  Value pair = spirv::GLUnpackHalf2x16Op::create(
      builder, carrier.getLoc(), VectorType::get(2, builder.getF32Type()),
      isHigh ? shift.getLhs() : word);
  return carrier.wrap(spirv::CompositeExtractOp::create(
      builder, carrier.getLoc(), pair, isHigh ? 1 : 0));
}

static Value emulateFloatCast(const Cast &cast) {
  Expr value = cast.input;
  if (cast.isFromEmulated() && cast.from.isF16() && cast.canUnpackHalves)
    value = unpackHalf(value);
  else if (cast.isFromEmulated())
    value = decodeFloat(value, llvm::cast<FloatType>(cast.from));

  if (!cast.isToEmulated())
    return value.convert(cast.to);
  auto truncation = dyn_cast<TruncFOp>(cast.op);
  return encodeFloat(value, llvm::cast<FloatType>(cast.to),
                     truncation ? truncation.getRoundingmode() : std::nullopt);
}

static Value emulateBitcast(const Cast &cast) {
  const Expr &value = cast.input;
  OpBuilder &builder = value.getBuilder();
  Location loc = value.getLoc();
  // With Float16 but no Int16, the bits of an f16 are reached through a word.
  auto halves = VectorType::get(2, builder.getF16Type());
  if (cast.carrier.isF16())
    return getLowHalf(value,
                      spirv::BitcastOp::create(builder, loc, halves, value));
  if (value.getType().isF16()) {
    Value pair = spirv::CompositeConstructOp::create(
        builder, loc, halves, ValueRange{value, value.like(0)});
    return spirv::BitcastOp::create(builder, loc, cast.carrier, pair);
  }
  return value.resize(cast.carrier.getIntOrFloatBitWidth());
}

static Conversion onCast(const TypeEmulator &emulator,
                         Value (*emulate)(const Cast &)) {
  return [&emulator, emulate](Operation *op, ArrayRef<ValueRange> operands,
                              ConversionPatternRewriter &rewriter) {
    Type to = op->getResult(0).getType();
    Cast cast{op,
              Expr(rewriter, op->getLoc(), operands[0].front()),
              op->getOperand(0).getType(),
              to,
              emulator.convertType(to),
              emulator.getTargetEnv().allows(spirv::Capability::Shader)};
    if (!to.isIntOrFloat() || to.getIntOrFloatBitWidth() > 64 ||
        cast.input.getWidth() > 64)
      return failure();
    rewriter.replaceOp(op, emulate(cast));
    return success();
  };
}

void tospirv::populateArithNarrowEmulation(const TypeEmulator &emulator,
                                           RewritePatternSet &patterns) {
  addConversions<ExtSIOp, ExtUIOp, TruncIOp>(
      emulator, patterns, onCast(emulator, emulateIntegerCast));
  addConversions<ExtFOp, TruncFOp>(emulator, patterns,
                                   onCast(emulator, emulateFloatCast));
  addConversions<BitcastOp>(emulator, patterns,
                            onCast(emulator, emulateBitcast));
  addConstantEmulation(emulator, patterns);
}

void tospirv::addConstantEmulation(const TypeEmulator &emulator,
                                   RewritePatternSet &patterns) {
  addConversions<ConstantOp>(
      emulator, patterns,
      [&emulator](Operation *op, ArrayRef<ValueRange>,
                  ConversionPatternRewriter &rewriter) {
        TypedAttr attr = cast<ConstantOp>(op).getValue();
        auto real = dyn_cast<FloatAttr>(attr);
        APInt bits = real ? real.getValue().bitcastToAPInt()
                          : cast<IntegerAttr>(attr).getValue();
        Type carrier = emulator.convertType(attr.getType());
        rewriter.replaceOpWithNewOp<ConstantOp>(
            op, IntegerAttr::get(carrier,
                                 bits.zext(carrier.getIntOrFloatBitWidth())));
        return success();
      });
}
