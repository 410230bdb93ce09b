//===- ScatterMethods.h - Updates whose keys may repeat ---------*- C++ -*-===//
//
// Two invocations must not update one element at the same time. A loop of
// compare-and-exchange would allow that for any region, but not for any type,
// and it takes quadratic time if many updates have one key. So a *method* is a
// series of kernels in each of which every element has one owner, or is updated
// by an atomic instruction.
//
//   Method   Needs          Works thus
//   direct   unique keys    Each update has an invocation.
//   serial                  Each element of a slice has one, for all updates.
//   bins     a combiner     Invocations share the updates, and each has a copy
//                           of the destination. The copies are then reduced.
//   last     overwriting    An atomic maximum finds the last update of each
//                           key, and those are applied directly.
//   atomic   an instruction Each update is an atomic op.
//   sorted                  The keys are sorted, and each run of equal ones has
//                           an invocation.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_KERNELS_SCATTERMETHODS_H
#define CONVERTTOSPIRV_LIB_COMPILER_KERNELS_SCATTERMETHODS_H

#include "Compiler/IR/ScatterOps.h"

namespace mlir::tospirv {

/// Builds ops that do to the memref `target` what `op` does to its destination.
/// `updates` and `keys` are as `tospirv.update` takes them. Reports an error if
/// the strategy of `op` names no method that suits it.
LogicalResult applyUpdates(OpBuilder &builder, ScatterOp op, Value updates,
                           Value keys, Value target);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_KERNELS_SCATTERMETHODS_H
