//===- ResolveDims.h - Sizes without their arrays ---------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_REWRITES_RESOLVEDIMS_H
#define CONVERTTOSPIRV_LIB_COMPILER_REWRITES_RESOLVEDIMS_H

#include "mlir/IR/Operation.h"

namespace mlir::tospirv {

/// Replaces each `tensor.dim` and `memref.dim` under `root` with the size that
/// `ShapeResolver` derives for it, and erases the ops that are then dead. An
/// array that is only asked for its size then need not be computed:
///
///   %t = tensor.empty(%n)
///   %size = tensor.dim %t, %c0    =>    uses of %size become uses of %n
void resolveDims(Operation *root);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_REWRITES_RESOLVEDIMS_H
