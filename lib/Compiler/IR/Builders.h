//===- Builders.h - Common pieces of IR -------------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_IR_BUILDERS_H
#define CONVERTTOSPIRV_LIB_COMPILER_IR_BUILDERS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// Builds a zero of a storable type, a vector or a matrix.
Value buildZero(OpBuilder &builder, Location loc, Type type);

/// Builds a constant integer or index, or a vector of equal ones.
Value buildInteger(OpBuilder &builder, Location loc, Type type, int64_t value);

/// Build a `tensor.empty`, or a `memref.alloc`, with the shape and elements of
/// `type`. `sizes` has a value for every dimension, static or not.
Value buildEmpty(OpBuilder &builder, Location loc, RankedTensorType type,
                 ValueRange sizes);
Value buildAlloc(OpBuilder &builder, Location loc, ShapedType type,
                 ValueRange sizes);

/// Builds a parallel generic that writes each element of `init`, a tensor or a
/// memref, from the same elements of `inputs`.
linalg::GenericOp
buildMap(OpBuilder &builder, Location loc, ValueRange inputs, Value init,
         function_ref<Value(OpBuilder &, ValueRange elements)> element);
/// Builds such a generic that copies `source` to `init`.
linalg::GenericOp buildCopy(OpBuilder &builder, Location loc, Value source,
                            Value init);

/// Builds a tensor with `sizes`, each element of which is `constant`.
Value buildFill(OpBuilder &builder, Location loc, ValueRange sizes,
                TypedAttr constant);

/// Returns the counter of each of the first `count` loops of the Linalg op that
/// `builder` is in.
SmallVector<Value> buildLoopIndices(OpBuilder &builder, Location loc,
                                    int64_t count);

/// Erases the ops under `root` that have no effect and no use.
void eraseDeadOps(Operation *root);

/// Returns the type of a tensor with `sizes`, and the elements of `like`.
RankedTensorType getTensorType(ValueRange sizes, Value like);

/// Casts between `index` and an integer, unless `value` has `type` already.
Value buildIndexCast(OpBuilder &builder, Type type, Value value);

/// Returns a 0-d tensor, a *box*, that holds `scalar`. The host computes only
/// with integers, so any other scalar passes between kernels in a box.
Value buildBox(OpBuilder &builder, Location loc, Value scalar);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_IR_BUILDERS_H
