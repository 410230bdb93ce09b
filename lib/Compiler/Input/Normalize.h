//===- Normalize.h - The patterns of tospirv-normalize ----------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_INPUT_NORMALIZE_H
#define CONVERTTOSPIRV_LIB_COMPILER_INPUT_NORMALIZE_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::tospirv {

/// Replaces each `bufferization.to_tensor` and `to_buffer` with a copy.
LogicalResult separateTensorsFromMemRefs(Operation *function);

/// Leaves allocations, strided views and Linalg ops as the only ops on whole
/// memrefs, and `arith` as the only dialect of integer arithmetic.
void populateNormalizeHostPatterns(RewritePatternSet &patterns);

/// Restates the ops of `bufferization` and `scf` that make tensors.
void populateNormalizeTensorPatterns(RewritePatternSet &patterns);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_INPUT_NORMALIZE_H
