//===- MaskedIterations.h - A driver that overruns loops --------*- C++ -*-===//
//
// Lavapipe runs all lanes of a subgroup as one thread. A lane that leaves a
// loop is only masked off, and the driver looks whether any is left at the end
// of the body. So a loop that tests first runs its body once more than it has
// iterations. That is slow for a short loop with a long body, and
// `tospirv-rotate-loops` avoids it by testing last:
//
//   scf.for %i = %a to %b { body }
//   =>  scf.if %a < %b { scf.for %i = %a to %b { body } {tospirv.tests_last} }
//
// It is also a hazard. If all lanes load from the same address, lavapipe
// ignores the mask. It checks such a load against the range of a binding, but
// one through a device address would then read beyond the array.
//
// Branches have the same hazard. Lavapipe skips one that no lane takes only if
// it is long or holds a loop, and runs a short one with all lanes masked off.
// The driver may make a short branch itself, by unrolling a loop that is in a
// branch or that has a bound such as `min(n, 2)`.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_QUIRKS_MASKEDITERATIONS_H
#define CONVERTTOSPIRV_LIB_COMPILER_QUIRKS_MASKEDITERATIONS_H

#include "mlir/IR/Operation.h"

namespace mlir::tospirv {

/// Whether `op`, in a `gpu.func`, is directly in a loop, and lavapipe runs it
/// only while some lane is active. That holds once `keepUnmasked` was called.
bool isInUnmaskedLoop(Operation *op);

/// Keeps the driver from unrolling the loop around `op` to a short branch.
void keepUnmasked(Operation *op);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_QUIRKS_MASKEDITERATIONS_H
