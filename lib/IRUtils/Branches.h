//===- Branches.h - Building and following branches -------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_IRUTILS_BRANCHES_H
#define CONVERTTOSPIRV_LIB_IRUTILS_BRANCHES_H

#include "mlir/IR/Builders.h"

namespace mlir::tospirv {

/// Builds nested `scf.if`s that run one of `count` cases, and returns the
/// results of that case. Each branch halves the cases, so the nesting stays
/// shallow. For three cases:
///
///   if isBelow(1) { case 0 } else { if isBelow(2) { case 1 } else { case 2 } }
///
/// `isBelow(n)` builds the condition that the wanted case comes before case
/// `n`, or returns null if that is known to hold. Both callbacks must build
/// with `builder`, whose insertion point is set for them.
SmallVector<Value>
buildBranchByHalves(OpBuilder &builder, Location loc, TypeRange types,
                    size_t count, function_ref<Value(size_t)> isBelow,
                    function_ref<SmallVector<Value>(size_t)> buildCase);

/// Returns the results and block arguments that may receive `use` from
/// structured control flow, or from an `arith.select`.
SmallVector<Value> getReceivers(OpOperand &use);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_IRUTILS_BRANCHES_H
