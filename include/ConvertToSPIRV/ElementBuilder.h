//===- ElementBuilder.h - Vectors, element by element -----------*- C++ -*-===//
//
// An op on vectors that is not elementwise, such as a cross product, is easiest
// to expand to ops on its scalars. It then works on vectors of any shape and
// element type, and needs no pattern in the Shape or Emulate phase:
//
//   ElementBuilder builder(op.getLoc(), rewriter);
//   SmallVector<Value> elements = builder.split(op.getSource());
//   std::reverse(elements.begin(), elements.end());
//   rewriter.replaceOp(op, builder.join(op.getType(), elements));
//
// Link to ConvertToSPIRV::ExtensionSupport, and call `loadSupportDialects` of
// Rewrites.h from the interface's `loadDependentDialects`.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_ELEMENTBUILDER_H
#define CONVERTTOSPIRV_ELEMENTBUILDER_H

#include "mlir/IR/Builders.h"

namespace mlir::tospirv {

/// Takes vectors apart into scalars and puts them together again. That costs
/// little: where one expansion joins a vector and the next splits it, the two
/// ops fold away, and GPUs compute on scalars anyway.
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

/// Returns the index of `position` in the row-major order of `shape`.
int64_t getLinearIndex(ArrayRef<int64_t> shape, ArrayRef<int64_t> position);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_ELEMENTBUILDER_H
