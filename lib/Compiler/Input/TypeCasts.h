//===- TypeCasts.h - Memrefs of vectors as memrefs of scalars ---*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_INPUT_TYPECASTS_H
#define CONVERTTOSPIRV_LIB_COMPILER_INPUT_TYPECASTS_H

#include "mlir/IR/Operation.h"

namespace mlir::tospirv {

/// Removes the `vector.type_cast`s under `root` whose results are only loaded
/// and stored, and gives scalars to the allocations that they view.
void removeTypeCasts(Operation *root);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_INPUT_TYPECASTS_H
