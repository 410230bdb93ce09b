//===- Calls.h - Calls that a shader cannot make ----------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_FUNC_CALLS_H
#define CONVERTTOSPIRV_FUNC_CALLS_H

#include "mlir/IR/Operation.h"

namespace mlir::tospirv {

/// Resolves indirect calls, refuses recursion, and inlines each call that
/// passes or returns a memref.
LogicalResult prepareCalls(Operation *root);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_FUNC_CALLS_H
