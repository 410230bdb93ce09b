//===- Contiguity.h - Which way an operand lies in memory -------*- C++ -*-===//
//
// A GPU is fast if neighbouring lanes access neighbouring addresses, and each
// takes several elements at once. But an operand may be computed by any fused
// producers, such as a transpose of a reshape of a slice, so its indexing map
// does not tell which of its elements are neighbours. This file finds that out
// by trial: it emits a few elements in a scratch region, looks at the addresses
// of their accesses, and erases the region.
//
// The answers steer only the speed of a kernel.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_CONTIGUITY_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_CONTIGUITY_H

#include "ConvertToSPIRV/Compiler/Emit/ElementEmitter.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// How the accesses for successive iterations of some flattened loops lie.
struct Contiguity {
  /// The cache lines that they touch, for each iteration.
  double lines;
  /// The longest aligned run of iterations whose accesses can be merged. It is
  /// a power of two that divides the number of iterations.
  int64_t run;
};

/// Returns the contiguity of an input of `root` along `loops`, with a run of at
/// most `maxRun`. If `input` is null, returns that of the kernel's stores.
/// `builder` must be inside the kernel's launch.
Contiguity findContiguity(OpBuilder &builder, linalg::GenericOp root,
                          OpOperand *input, ArrayRef<unsigned> loops,
                          int64_t maxRun);

/// Returns the largest power of two up to `max` that is known to divide
/// `index`.
int64_t getKnownFactor(const Index &index, int64_t max);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_CONTIGUITY_H
