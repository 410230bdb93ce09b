//===- CooperativeMatrices.h - Products of cooperative matrices -*- C++ -*-===//
//
// A cooperative matrix is a small matrix that a whole subgroup holds, and
// multiplies in one instruction. Staging (Staging.h) lays out the root's two
// inputs as plain matrices in workgroup memory, whatever their indexing maps,
// so subgroups can load them from there.
//
// The sums go back through workgroup memory to the invocations that own the
// rows. From there on the kernel is like any other, so partial tiles and fused
// consumers need no code of their own.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_COOPERATIVEMATRICES_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_COOPERATIVEMATRICES_H

#include "Compiler/Emit/Skeletons/Distribution.h"
#include "Compiler/Emit/Skeletons/Staging.h"
#include "ConvertToSPIRV/Compiler/Emit/ControlFlow.h"
#include "ConvertToSPIRV/Compiler/Emit/Index.h"
#include "ConvertToSPIRV/Compiler/Emit/Workgroup.h"

namespace mlir::tospirv {

/// Returns the sum of products for each of `rows`, without its initial value.
Values emitMatrixProduct(OpBuilder &builder, Location loc, IndexBuilder &math,
                         Workgroup &workgroup, Staging &staging,
                         linalg::GenericOp root, StrategyAttr strategy,
                         ArrayRef<Row> rows);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_COOPERATIVEMATRICES_H
