//===- ExposeAccesses.h - One form for each access and counter --*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_EXPOSEACCESSES_H
#define CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_EXPOSEACCESSES_H

#include "mlir/IR/Operation.h"

namespace mlir::tospirv {

/// Restates the device code in `owner` so that its indices can be reasoned
/// about. Afterwards each access to an array is to one element or is a run
/// (Common/Runs.h), and the ids and sizes of a launch have one name each.
void exposeAccesses(Operation *owner);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_EXPOSEACCESSES_H
