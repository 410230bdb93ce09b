//===- ResolveDims.h - Sizes without their arrays ---------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_REWRITES_RESOLVEDIMS_H
#define CONVERTTOSPIRV_LIB_COMPILER_REWRITES_RESOLVEDIMS_H

#include "mlir/IR/Operation.h"

namespace mlir::tospirv {

/// Replaces each `tensor.dim` and `memref.dim` under `root` with what
/// `ShapeResolver` finds.
void resolveDims(Operation *root);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_REWRITES_RESOLVEDIMS_H
