//===- GuardRead.h - Guard one read of the host -----------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_GUARDREAD_H
#define CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_GUARDREAD_H

#include "mlir/IR/Operation.h"

namespace mlir::tospirv {

/// Guards a read that is in no kernel, and so out of the reach of GuardFaults.
/// Has `read` run only if each of `indices` is within `array`; otherwise its
/// result is marked as a fault of `cause` (see Faults.h). Returns the op that
/// now gives the result: a branch around `read`, or `read` if no test is
/// needed.
Operation *guardRead(Operation *read, Operation *cause, Value array,
                     ValueRange indices);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_GUARDREAD_H
