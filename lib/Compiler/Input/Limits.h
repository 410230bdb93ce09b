//===- Limits.h - Refuse programs that are too large to compile -*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_INPUT_LIMITS_H
#define CONVERTTOSPIRV_LIB_COMPILER_INPUT_LIMITS_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::tospirv {

/// Verifies `program`, and that no pass will run out of stack, memory or time
/// on it. This is no pass, since even the verifier recurses without bound.
LogicalResult verifyWithinLimits(ModuleOp program);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_INPUT_LIMITS_H
