//===- Fallbacks.h - Launching a kernel window by window --------*- C++ -*-===//
//
// A binding covers only so many bytes, but the workgroups of a kernel usually
// access an array in order. So a *fallback* kernel (Strategy/AddFallbacks.cpp)
// is launched in runs of workgroups, and each run binds only the *window* of
// each array that it accesses. The host finds the longest run that fits:
//
//   while workgroups are left:
//     windows = footprint(first, count)
//     if they fit: launch; first += count; count *= 2
//     else:        count /= 2, or fail if it is 1
//
// In some kernels, even one workgroup accesses more than a binding covers. So
// bindings that the kernel has to spare are used to bind a window in several
// pieces (ArgumentPlan.h).
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_ABI_FALLBACKS_H
#define CONVERTTOSPIRV_LIB_COMPILER_ABI_FALLBACKS_H

#include "Compiler/IR/Dialect.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::tospirv {

/// Builds whether, for `arguments`, the reductions of `kernel` keep within the
/// driver's limit on loops (Quirks/LongRows.h).
Value buildRowsFit(OpBuilder &builder, Location loc, KernelOp kernel,
                   ValueRange arguments);

/// Gives each of `kernels` an ABI, and returns a procedure that launches the
/// first for which the rows are short enough, or else the last.
FailureOr<func::FuncOp> buildFallbackProcedure(ArrayRef<KernelOp> kernels,
                                               SymbolTable &symbols,
                                               const TargetLimits &limits);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_ABI_FALLBACKS_H
