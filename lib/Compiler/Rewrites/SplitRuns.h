//===- SplitRuns.h - A second way for a vector access -----------*- C++ -*-===//
//
// The compiler keeps a *run*, a load or store of consecutive scalars as one
// vector (Common/Runs.h), whole, so that it can become one instruction. Where
// that may be impossible, as at the end of an array, it adds a branch with
// scalar accesses for those cases alone.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_REWRITES_SPLITRUNS_H
#define CONVERTTOSPIRV_LIB_COMPILER_REWRITES_SPLITRUNS_H

#include "mlir/IR/Operation.h"

namespace mlir::tospirv {

/// Returns how many scalars `run` has.
int64_t getRunLength(Operation *run);

/// Has `run` take place only if `condition` holds. Otherwise its scalars are
/// accessed one by one, by the loads or stores that this returns.
SmallVector<Operation *> splitRunUnless(Operation *run, Value condition);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_REWRITES_SPLITRUNS_H
