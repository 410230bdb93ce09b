//===- Loops.h - The forms of loops -----------------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_IRUTILS_LOOPS_H
#define CONVERTTOSPIRV_LIB_IRUTILS_LOOPS_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::tospirv {

/// Returns how often `loop` runs, if its bounds and step are constants. Use
/// this in place of upstream's count, which is 0 if the distance between the
/// bounds overflows their type, as from -100 to 100 in i8.
std::optional<uint64_t> countTrips(scf::ForOp loop);

/// Replaces `op` with a nest of `scf.for`, which runs its iterations in order
/// and carries the partial results of its reductions. Returns the outermost
/// loop. Upstream's transformation refuses reductions.
scf::ForOp serializeLoop(RewriterBase &rewriter, scf::ParallelOp op);

/// Replaces `op` with an `scf.while` whose counter is plain arithmetic:
///
///   scf.for %i = %lo to %hi step %s     scf.while (%i = %lo) {
///                                         scf.condition(%i < %hi) %i
///                                       } do {
///     ...                          =>     ...
///                                         scf.yield %i + %s
///                                       }
void restateAsWhile(RewriterBase &rewriter, scf::ForOp op);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_IRUTILS_LOOPS_H
