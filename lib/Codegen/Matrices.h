//===- Matrices.h - Products of cooperative matrices ------------*- C++ -*-===//
//
// Staging has made two matrices of the root's inputs, whatever their indexing.
// Subgroups multiply those, and hand the sums to the invocations that own the
// rows, so edges and fused consumers need nothing of their own.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_CODEGEN_MATRICES_H
#define CONVERTTOSPIRV_LIB_CODEGEN_MATRICES_H

#include "Codegen/Staging.h"

namespace mlir::tospirv {

/// Returns how many subgroups lie along M and along N, or nothing unless the
/// staged inputs divide evenly into matrices, and those among the subgroups.
std::optional<std::array<int64_t, 2>>
arrangeSubgroups(ArrayRef<StagedInput> inputs, StrategyAttr strategy,
                 int64_t subgroupSize);

/// Returns the sum of products for each of `rows`, without its initial value.
Values emitMatrixProduct(OpBuilder &builder, Location loc, IndexBuilder &math,
                         Workgroup &workgroup, Staging &staging,
                         linalg::GenericOp root, StrategyAttr strategy,
                         ArrayRef<Row> rows);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_CODEGEN_MATRICES_H
