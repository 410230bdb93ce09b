//===- Branches.h - Choosing among many cases -------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_IRUTILS_BRANCHES_H
#define CONVERTTOSPIRV_LIB_IRUTILS_BRANCHES_H

#include "mlir/IR/Builders.h"

namespace mlir::tospirv {

/// Builds nested `scf.if`s that run one of `count` cases, and returns its
/// results. Each branch halves the cases, so the nesting stays shallow.
///
/// `isBelow` builds whether the wanted case comes before the given one, or
/// returns null if it is known to. `builder` is in place for both functions.
SmallVector<Value>
buildBranchByHalves(OpBuilder &builder, Location loc, TypeRange types,
                    size_t count, function_ref<Value(size_t)> isBelow,
                    function_ref<SmallVector<Value>(size_t)> buildCase);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_IRUTILS_BRANCHES_H
