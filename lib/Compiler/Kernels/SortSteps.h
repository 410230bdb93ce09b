//===- SortSteps.h - A sort as ops of one kernel each -----------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_KERNELS_SORTSTEPS_H
#define CONVERTTOSPIRV_LIB_COMPILER_KERNELS_SORTSTEPS_H

#include "Compiler/Analysis/Sorts.h"

namespace mlir::tospirv {

/// Builds the first `count` entries of each sorted row of `sorting`, or all of
/// them if that is null. Returns a tensor for each result that has a use, and
/// perhaps null for the others.
SmallVector<Value> buildSortSteps(OpBuilder &builder, const Sorting &sorting,
                                  Value count);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_KERNELS_SORTSTEPS_H
