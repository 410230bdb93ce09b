//===- Builders.h - Common pieces of IR -------------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_DIALECT_BUILDERS_H
#define CONVERTTOSPIRV_LIB_DIALECT_BUILDERS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// Builds a zero of a storable type, a vector or a matrix.
Value buildZero(OpBuilder &builder, Location loc, Type type);

/// Builds a constant integer or index, or a vector of equal ones.
Value buildInteger(OpBuilder &builder, Location loc, Type type, int64_t value);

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

/// Returns the counter of each of the first `count` loops of the Linalg op that
/// `builder` is in.
SmallVector<Value> buildLoopIndices(OpBuilder &builder, Location loc,
                                    int64_t count);

/// Notes the name of `op` in its location, which the ops that replace it take
/// over.
void noteWrittenName(Operation *op);

/// Returns the name of the op in the program that `op` comes from.
StringRef getWrittenName(Operation *op);

/// Returns `message` after the source position, as a failed run shows it.
std::string locateMessage(Location loc, const Twine &message);

/// Returns what to say of an index that is out of bounds in `dim`.
std::string getOutOfBoundsProblem(size_t dim);

/// Fails the run, with `message` after the source position, unless `condition`.
void buildCheck(OpBuilder &builder, Location loc, Value condition,
                const Twine &message);
/// Does the same with a message that names `cause`, as the program wrote it.
void buildCheck(OpBuilder &builder, Operation *cause, Value condition,
                const Twine &problem);

/// Fails the run unless the host's `index` fits in a kernel's 32 bits.
void buildIndexCheck(OpBuilder &builder, Location loc, Value index);

/// Erases the ops under `root` that have no effect and no use.
void eraseDeadOps(Operation *root);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_DIALECT_BUILDERS_H
