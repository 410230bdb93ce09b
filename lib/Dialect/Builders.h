//===- Builders.h - Common pieces of IR -------------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_DIALECT_BUILDERS_H
#define CONVERTTOSPIRV_LIB_DIALECT_BUILDERS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// Builds a zero of a storable type.
Value buildZero(OpBuilder &builder, Location loc, Type type);

Value buildEmpty(OpBuilder &builder, Location loc, RankedTensorType type,
                 ValueRange sizes);
Value buildAlloc(OpBuilder &builder, Location loc, ShapedType type,
                 ValueRange sizes);

/// Builds a parallel generic that writes each element of `init`, a tensor or a
/// memref, from the same elements of `inputs`.
linalg::GenericOp
buildMap(OpBuilder &builder, Location loc, ValueRange inputs, Value init,
         function_ref<Value(OpBuilder &, ValueRange elements)> element);
linalg::GenericOp buildCopy(OpBuilder &builder, Location loc, Value source,
                            Value init);

/// Fails the run, with `message` after the source position, unless `condition`.
void buildCheck(OpBuilder &builder, Location loc, Value condition,
                const Twine &message);

/// Fails the run unless the host's `index` fits in a kernel's 32 bits.
void buildIndexCheck(OpBuilder &builder, Location loc, Value index);

/// Erases the ops under `root` that have no effect and no use.
void eraseDeadOps(Operation *root);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_DIALECT_BUILDERS_H
