//===- LongLoops.h - Serial loops, a piece for each launch ------*- C++ -*-===//
//
// A loop that runs in one invocation may be too long for the driver
// (LoopLimit.h). The limit is for each launch, so the host launches it piece by
// piece:
//
//   scf.for %i = 0 to %n  =>  scf.for %k = 0 to %n step 32767     on the host
//                               scf.for %i = %k to min(%k + 32767, %n)
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_QUIRKS_LONGLOOPS_H
#define CONVERTTOSPIRV_LIB_COMPILER_QUIRKS_LONGLOOPS_H

#include "ConvertToSPIRV/TargetDescription.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::tospirv {

/// If `loop` may pass the target's limit, puts it in a loop of the host, and
/// leaves it one piece of the iterations. The caller then launches `loop`, and
/// also the loop that this returns, if any, which runs the last piece.
scf::ForOp cutIntoPieces(scf::ForOp loop, const TargetDescription &target);

/// Whether one pass through `op` has counted loops that may be too long for the
/// target. If `op` stays on the host, each of those can be cut into pieces.
bool enclosesLongLoop(Operation *op, const TargetDescription &target);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_QUIRKS_LONGLOOPS_H
