//===- Normalize.h - The patterns of tospirv-normalize ----------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_INPUT_NORMALIZE_H
#define CONVERTTOSPIRV_LIB_COMPILER_INPUT_NORMALIZE_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::tospirv {

/// Gives each `to_tensor` and `to_buffer` that came with the program a copy.
/// From then on, those ops share the storage of their operands.
LogicalResult separateTensorsFromMemRefs(Operation *function);

/// Leaves allocations, strided views and Linalg ops as the only ops on whole
/// memrefs, and `arith` as the only dialect of integer arithmetic.
void populateNormalizeHostPatterns(RewritePatternSet &patterns);

/// Leaves Linalg ops, slices, pads, concatenations and reshapes as the only ops
/// that make tensors from tensors.
void populateNormalizeTensorPatterns(RewritePatternSet &patterns);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_INPUT_NORMALIZE_H
