//===- MergeAttention.h - Merge the parts of attention ----------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_KERNELS_MERGEATTENTION_H
#define CONVERTTOSPIRV_LIB_COMPILER_KERNELS_MERGEATTENTION_H

#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/AttentionOps.h"

namespace mlir::tospirv {

/// Builds the result of `op` from `partial`, which is the result of a copy of
/// it whose keys are cut into parts.
Value mergeAttentionParts(OpBuilder &builder, AttentionOp op, Value partial,
                          ShapeResolver &shapes);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_KERNELS_MERGEATTENTION_H
