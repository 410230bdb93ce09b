//===- Limits.h - Refuse programs that are too large to compile -*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_INPUT_LIMITS_H
#define CONVERTTOSPIRV_LIB_COMPILER_INPUT_LIMITS_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::tospirv {

/// Checks that `program` is within the limits that keep passes from running out
/// of stack, memory or time, and verifies it. This cannot be a pass: the
/// nesting must be checked before MLIR's verifier, which recurses without
/// bound.
LogicalResult verifyWithinLimits(ModuleOp program);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_INPUT_LIMITS_H
