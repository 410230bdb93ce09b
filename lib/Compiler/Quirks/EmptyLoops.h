//===- EmptyLoops.h - A driver that runs empty loops ------------*- C++ -*-===//
//
// Lavapipe runs the body of a loop that has no iterations once, with all lanes
// masked off, and still performs the loads whose address is the same in all
// lanes. An address need be in bounds only in iterations that exist, so such a
// load can crash it. Lavapipe does skip a branch that no lane takes, so each
// loop that may be empty is put in one:
//
//   scf.for %i = %a to %b   =>   scf.if %a < %b { scf.for %i = %a to %b }
//
// That costs one comparison, and is done for all targets. `emitFor` does the
// same for the loops that the compiler generates.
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
