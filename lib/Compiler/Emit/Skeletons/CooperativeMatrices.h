//===- CooperativeMatrices.h - Products of cooperative matrices -*- C++ -*-===//
//
// A cooperative matrix is a small matrix that a whole subgroup holds, and
// multiplies in one instruction. Staging (Staging.h) lays out the root's two
// inputs as plain matrices in workgroup memory, whatever their indexing maps,
// so subgroups can load them from there.
//
// SPIR-V does not say which lane holds which element of a matrix, so the
// epilogue can get the sums only through memory. All the sums of a workgroup
// would take several times the memory of its tables, and leave room for fewer
// workgroups. So each subgroup passes one row of its matrices at a time, a
// *strip*, through the memory that the tables have left:
//
//   for each strip:
//     store its matrices, and wait at a barrier
//     each invocation loads runs of neighbouring sums, and waits at a barrier
//     the epilogue, for those
//
// Partial blocks and fused consumers thus need no code of their own.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_COOPERATIVEMATRICES_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_COOPERATIVEMATRICES_H

#include "Compiler/Emit/Skeletons/ResultBlock.h"

namespace mlir::tospirv {

/// Emits the code of a workgroup, for a strategy with `matrix`.
void emitMatrixProduct(linalg::GenericOp root, const StagedLayout &layout,
                       ResultBlock &block, KernelBuilder &kernel);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_COOPERATIVEMATRICES_H
