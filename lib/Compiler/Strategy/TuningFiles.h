//===- TuningFiles.h - Give kernels their measured strategies ---*- C++ -*-===//
//
// `tospirv-run --tune` measures strategies, and writes the fastest for each
// kernel to a file. Before a program is compiled, the file's entries become the
// attribute `tospirv.tuning`, in which SelectStrategy looks up each kernel.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_TUNINGFILES_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_TUNINGFILES_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::tospirv {

/// `variants` holds a module for each target. Records the strategies of the
/// file at `path` on those whose target the file names. Emits an error if there
/// is none, or if the file is not valid.
LogicalResult applyTuningFile(ModuleOp variants, const std::string &path);

/// Warns if `variant`, which has been compiled, was given tuned strategies but
/// has none of their kernels.
void warnOfUnusedTuning(ModuleOp variant);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_TUNINGFILES_H
