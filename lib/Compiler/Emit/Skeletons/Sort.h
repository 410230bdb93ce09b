//===- Sort.h - Kernels that sort and merge runs ----------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_SORT_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_SORT_H

#include "Compiler/Analysis/Sorts.h"
#include "ConvertToSPIRV/Compiler/Emit/KernelBuilder.h"

namespace mlir::tospirv {

/// Emits the kernel of any op of SortOps.td, with a verified strategy.
void emitSortKernel(const Sorting &sorting, SortingAttr strategy,
                    KernelBuilder &kernel);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_SORT_H
