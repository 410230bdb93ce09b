//===- LongRows.h - Rows of dynamic length ----------------------*- C++ -*-===//
//
// A *row* is the iterations of a reduction that make one result. If its length
// is dynamic, only a call shows whether it passes the driver's limit on loops
// (LoopLimit.h). So the host tests that before each launch. For long rows it
// launches a *fallback*, a second kernel that shares each row among a whole
// workgroup, so that each invocation runs fewer iterations.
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
