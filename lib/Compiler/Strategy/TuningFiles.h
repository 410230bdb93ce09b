//===- TuningFiles.h - Give kernels their measured strategies ---*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_TUNINGFILES_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_TUNINGFILES_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::tospirv {

/// Records the strategies in the file at `path` on those modules in `variants`
/// whose target it names. Emits an error when it fails.
LogicalResult applyTuningFile(ModuleOp variants, const std::string &path);

/// Warns if the compiled `variant` was given strategies, and took none.
void warnOfUnusedTuning(ModuleOp variant);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_TUNINGFILES_H
