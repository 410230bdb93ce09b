//===- Words.cpp - Narrow values between invocations ----------------------===//

#include "Compiler/Emit/Words.h"

#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Types.h"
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

Value tospirv::buildPackedWord(OpBuilder &builder, Location loc,
                               ValueRange values) {
  Value word = buildWord(builder, loc, values.front());
  int64_t bits = 8 * getStorageSize(values.front().getType());
  for (int64_t position : llvm::seq<int64_t>(1, std::ssize(values))) {
    Value part = buildWord(builder, loc, values[position]);
    Value shift = buildInteger(builder, loc, word.getType(), position * bits);
    word = arith::OrIOp::create(
        builder, loc, word, arith::ShLIOp::create(builder, loc, part, shift));
  }
  return word;
}

Value tospirv::buildFromPackedWord(IndexBuilder &math, Value word, Type type,
                                   const Index &position) {
  OpBuilder &builder = math.getBuilder();
  if (position != 0) {
    Value shift = builder.createOrFold<arith::IndexCastUIOp>(
        math.getLoc(), word.getType(),
        math.materialize(position * (8 * getStorageSize(type))));
    word = arith::ShRUIOp::create(builder, math.getLoc(), word, shift);
  }
  return buildFromWord(builder, math.getLoc(), word, type);
}
