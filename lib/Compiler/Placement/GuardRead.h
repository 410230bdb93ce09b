//===- GuardRead.h - Guard one read of the host -----------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_GUARDREAD_H
#define CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_GUARDREAD_H

#include "mlir/IR/Operation.h"

namespace mlir::tospirv {

/// Builds a test of each of `indices` against the size of `array`, and has
/// `read` run only if all hold. Otherwise its result is a fault of `cause`.
/// Returns the op that then stands for `read`.
Operation *guardRead(Operation *read, Operation *cause, Value array,
                     ValueRange indices);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_GUARDREAD_H
