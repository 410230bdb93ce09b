//===- Prints.h - Check and restate what a program prints -------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_INPUT_PRINTS_H
#define CONVERTTOSPIRV_LIB_COMPILER_INPUT_PRINTS_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::tospirv {

/// Replaces the calls that print through the library of MLIR's CPU runner with
/// ops that print, and emits an error for a print that cannot be formatted. How
/// an integer prints depends on its sign, so this must precede `dropSigns`.
LogicalResult preparePrints(ModuleOp module);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_INPUT_PRINTS_H
