//===- Patterns.h - Patterns of the vector extension ------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_VECTOR_PATTERNS_H
#define CONVERTTOSPIRV_VECTOR_PATTERNS_H

#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/IR/Builders.h"
#include "mlir/Transforms/DialectConversion.h"

namespace mlir::tospirv {

/// Takes vectors apart into scalars and puts them together again. Between two
/// expansions these steps fold away, and GPUs compute on scalars anyway.
struct ElementBuilder : ImplicitLocOpBuilder {
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;

  /// The elements of `value` in row-major order: one for a scalar, and none for
  /// a null value.
  SmallVector<Value> split(Value value);
  /// The vector or scalar of `type` with these `elements`.
  Value join(Type type, ValueRange elements);
  Value getIndex(int64_t value);
};

/// Calls `visit` with each position in `shape`, in row-major order.
void forEachPosition(ArrayRef<int64_t> shape,
                     function_ref<void(ArrayRef<int64_t>)> visit);

/// The row-major rank of `position` in `shape`.
int64_t getLinearIndex(ArrayRef<int64_t> shape, ArrayRef<int64_t> position);

/// Builds the results of a vector op on memory from scalar accesses. `mask` is
/// that of an enclosing `vector.mask`, or null. Fails, without building
/// anything, on any other op.
FailureOr<SmallVector<Value>> expandMemoryOp(ElementBuilder &b, Operation *op,
                                             Value mask);

/// The same for reductions, contractions and scans.
FailureOr<SmallVector<Value>> expandArithmeticOp(ElementBuilder &b,
                                                 Operation *op, Value mask);

/// Cuts the ops that only move elements.
void populateMovementShapingPatterns(TypeConverter &typeConverter,
                                     RewritePatternSet &patterns);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_VECTOR_PATTERNS_H
