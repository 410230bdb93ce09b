//===- LoopLimit.h - A driver that cuts loops short -------------*- C++ -*-===//
//
// Lavapipe 22, the driver of Debian 12, gives each invocation a budget of 65535
// loop iterations, summed over all its loops. Once that is spent, every loop
// ends after one iteration, and the kernel goes on to store wrong results. A
// target states the budget as `quirks.max_loop_iterations`, or 0 if it has
// none.
//
// The rewrites that work around it are in this folder:
//
//   LongLoops.h            the host runs a long `scf.for` piece by piece
//   CutLongReductions.cpp  and likewise a long Linalg reduction
//   LongRows.h             a row of dynamic length gets a whole workgroup
//   AssertLoopsRan.cpp     whatever may still pass the limit fails if it does
//
// Fusion, the splitting of reductions and the cost model also take the limit
// into account.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_QUIRKS_LOOPLIMIT_H
#define CONVERTTOSPIRV_LIB_COMPILER_QUIRKS_LOOPLIMIT_H

#include "ConvertToSPIRV/TargetDescription.h"
#include "mlir/IR/Operation.h"

namespace mlir::tospirv {

/// Returns a bound on what one run of `op` takes from the budget described at
/// `TargetQuirks::maxLoopIterations`, or nothing if none is known.
std::optional<int64_t> countLoopIterations(Operation *op);

std::optional<int64_t> countLoopIterations(Region &region);

/// Returns the most iterations that one invocation should spend on a reduction,
/// or INT64_MAX if the target has no limit.
int64_t getLongestReduction(const TargetDescription &target);

/// Whether one invocation may pass the target's limit with `numPasses` over a
/// nest of loops of `sizes`, which may be dynamic.
bool mayExceedLoopLimit(const TargetDescription &target,
                        ArrayRef<int64_t> sizes, int64_t numPasses);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_QUIRKS_LOOPLIMIT_H
