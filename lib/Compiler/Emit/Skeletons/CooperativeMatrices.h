//===- CooperativeMatrices.h - Products of cooperative matrices -*- C++ -*-===//
//
// Staging has made two matrices of the root's inputs, whatever their indexing.
// Subgroups multiply those, and hand the sums to the invocations that own the
// rows, so edges and fused consumers need nothing of their own.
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
