//===- IndexArithmetic.h - Arithmetic on index values -----------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_INDEXARITHMETIC_H
#define CONVERTTOSPIRV_INDEXARITHMETIC_H

#include "mlir/IR/Builders.h"

namespace mlir::tospirv {

/// Builds `arith` ops on `index` values, folding as it goes.
class IndexArithmetic {
public:
  IndexArithmetic(OpBuilder &builder, Location loc)
      : builder(builder), loc(loc) {}

  OpBuilder &getBuilder() const { return builder; }
  Location getLoc() const { return loc; }

  Value constant(int64_t value);
  Value get(OpFoldResult value);
  SmallVector<Value> get(ArrayRef<OpFoldResult> values);
  Value add(Value lhs, Value rhs);
  Value sub(Value lhs, Value rhs);
  Value mul(Value lhs, Value rhs);
  /// These take non-negative operands.
  Value div(Value lhs, Value rhs);
  Value ceilDiv(Value lhs, Value rhs);
  Value rem(Value lhs, Value rhs);
  Value min(Value lhs, Value rhs);
  Value max(Value lhs, Value rhs);

  /// Returns how often a loop with signed bounds and a positive step runs.
  Value countTrips(Value lower, Value upper, Value step);
  Value product(ValueRange values);
  /// Returns `offset` plus the sum of `indices` times `strides`.
  Value linearize(Value offset, ValueRange indices, ValueRange strides);
  SmallVector<Value> getRowMajorStrides(ValueRange sizes);

private:
  OpBuilder &builder;
  Location loc;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_INDEXARITHMETIC_H
