//===- Normalize.h - The patterns of tospirv-normalize ----------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_INPUT_NORMALIZE_H
#define CONVERTTOSPIRV_LIB_COMPILER_INPUT_NORMALIZE_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::tospirv {

/// Replaces each `bufferization.to_tensor` and `to_buffer` on the host with
/// copies, so that no tensor shares memory that may change. Emits an error and
/// fails if no copy can give the result that the CPU would.
LogicalResult separateTensorsFromMemRefs(Operation *function);

/// Adds the patterns that leave allocations, strided views and Linalg ops as
/// the only ops on whole memrefs, and that replace the index dialect with
/// `arith`.
void populateNormalizeHostPatterns(RewritePatternSet &patterns);

/// Adds the patterns that restate `bufferization.alloc_tensor`, and
/// `materialize_in_destination` where it yields a tensor.
void populateNormalizeTensorPatterns(RewritePatternSet &patterns);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_INPUT_NORMALIZE_H
