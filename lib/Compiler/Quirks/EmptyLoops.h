//===- EmptyLoops.h - A driver that runs empty loops ------------*- C++ -*-===//
//
// Lavapipe runs the body of a loop with no iterations once, with all lanes
// masked, and still performs the loads whose address is the same for all lanes.
// An address is in bounds only in iterations that exist, so such a load can
// crash it. It does skip a branch that no lane takes, and so each loop that may
// be empty goes in one. That costs next to nothing, and is done for all
// targets.
//
// `emitFor` does the same for the loops that the compiler generates.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_QUIRKS_EMPTYLOOPS_H
#define CONVERTTOSPIRV_LIB_COMPILER_QUIRKS_EMPTYLOOPS_H

#include "Compiler/Analysis/Ranges.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::tospirv {

/// Puts `loop` in a branch that is taken only if it has an iteration, unless it
/// loads nothing or is proved to have one.
void skipIfEmpty(scf::ForOp loop, Ranges &ranges);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_QUIRKS_EMPTYLOOPS_H
