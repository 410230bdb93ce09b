//===- LongRows.h - Rows of dynamic length ----------------------*- C++ -*-===//
//
// If the length of a reduction is dynamic, only a call shows whether it passes
// the driver's limit on loops (LoopLimit.h). So the host tests that, and for
// long rows launches a fallback that shares each row among a whole workgroup.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_QUIRKS_LONGROWS_H
#define CONVERTTOSPIRV_LIB_COMPILER_QUIRKS_LONGROWS_H

#include "Compiler/IR/Dialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// Gives `kernel` a function `@rows_fit`, which tells whether its rows are
/// short enough for its strategy, unless they always are. Returns whether it
/// did.
bool addRowsFit(KernelOp kernel);

/// Returns the strategy of that fallback.
StrategyAttr getLongRowStrategy(linalg::GenericOp root,
                                const TargetLimits &limits);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_QUIRKS_LONGROWS_H
