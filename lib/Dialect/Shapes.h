//===- Shapes.h - Sizes and layouts as index values -------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_DIALECT_SHAPES_H
#define CONVERTTOSPIRV_LIB_DIALECT_SHAPES_H

#include "mlir/IR/Builders.h"
#include "llvm/ADT/SmallBitVector.h"

#include <deque>

namespace mlir::tospirv {

/// Builds `arith` ops on `index` values, folding as it goes.
class IndexArithmetic {
public:
  IndexArithmetic(OpBuilder &builder, Location loc)
      : builder(builder), loc(loc) {}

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

/// The sizes of a tensor or memref and, for a memref, where its elements are.
struct Layout {
  SmallVector<Value> sizes;
  /// The memref that this one is a view of, or this one if it is no view. Its
  /// storage is dense and row-major.
  Value base;
  Value offset;
  SmallVector<Value> strides;
};

/// Expresses layouts through those of the values that a program starts from,
/// so that asking for a size keeps no intermediate tensor alive. A layout is
/// computed beside the definition of its value, and remembered: erase no op
/// while a resolver is in use.
class ShapeResolver {
public:
  const Layout &getLayout(Value shaped);
  ArrayRef<Value> getSizes(Value shaped) { return getLayout(shaped).sizes; }

  /// Returns the size of each loop of a Linalg op.
  SmallVector<Value> getLoopSizes(Operation *linalgOp);

private:
  SmallVector<Value> deriveSizes(OpResult result, IndexArithmetic &math);
  Layout deriveView(Operation *view, ArrayRef<Value> sizes,
                    IndexArithmetic &math);

  DenseMap<Value, const Layout *> layouts;
  std::deque<Layout> storage;
};

/// Whether `op` gives the elements of its first operand, in the same row-major
/// order, with other sizes.
bool isTensorReshape(Operation *op);

/// Whether `op` is a view of its first operand that `ShapeResolver` follows.
bool isMemRefView(Operation *op);

/// The operands by which an op names one element of a memref.
struct ElementAccess {
  OpOperand &memref;
  MutableOperandRange indices;
};

/// Returns those of a load, a store or an atomic op; nothing for any other.
std::optional<ElementAccess> getElementAccess(Operation *op);

/// Returns `Layout::base` without building any op.
Value getBaseMemRef(Value memref);

/// Returns those of `sizes` that are dynamic in `type`.
SmallVector<Value> getDynamicSizes(ShapedType type, ValueRange sizes);

SmallVector<Value> dropDims(ArrayRef<Value> values,
                            const llvm::SmallBitVector &dropped);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_DIALECT_SHAPES_H
