//===- Prover.h - Comparisons of indices with dynamic sizes -----*- C++ -*-===//
//
// Ranges cannot show that an index is below a size that is known only at run
// time. Yet it often is by construction:
//
//   scf.for %j = %c1 to %n step %c1 {
//     %i = arith.subi %j, %c1 : index    // 0 <= %i < %n
//
// The prover writes such a claim as a linear form that must not be negative,
// here `%n - %j`. It then cancels the form's terms against what loops, branches
// and ops guarantee, here `%n - %j - 1 >= 0`, until ranges settle the rest.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_PROVER_H
#define CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_PROVER_H

#include "Compiler/Analysis/Ranges.h"

namespace mlir::tospirv {

/// Whether `claim` is sure to hold at `op`.
bool prove(Ranges &ranges, const Fact &claim, Operation *op);

/// Whether `condition`, of type i1, is sure to be true at `op`.
bool prove(Ranges &ranges, Value condition, Operation *op);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_PROVER_H
