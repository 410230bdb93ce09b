//===- Words.cpp - Narrow values between invocations ----------------------===//

#include "Compiler/Emit/Words.h"

#include "Compiler/Strategy/WorkgroupLayout.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::tospirv;

Value tospirv::buildWord(OpBuilder &builder, Location loc, Value value) {
  Type type = value.getType();
  if (getWordType(type) == type)
    return value;
  Type bits = builder.getIntegerType(type.getIntOrFloatBitWidth());
  return arith::ExtUIOp::create(
      builder, loc, getWordType(type),
      builder.createOrFold<arith::BitcastOp>(loc, bits, value));
}

Value tospirv::buildFromWord(OpBuilder &builder, Location loc, Value word,
                             Type type) {
  if (word.getType() == type)
    return word;
  Type bits = builder.getIntegerType(type.getIntOrFloatBitWidth());
  return builder.createOrFold<arith::BitcastOp>(
      loc, type, arith::TruncIOp::create(builder, loc, bits, word));
}
