//===- Aliasing.h - Whether arrays overlap ----------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_ALIASING_H
#define CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_ALIASING_H

#include "mlir/IR/Value.h"

namespace mlir::tospirv {

/// Whether `array` is one that a loop, a branch or a select passes on.
bool isCarried(Value array);

/// Follows `array` back through views and through such ops, and returns its
/// *origins*: the allocations, arguments and other values where that ends.
/// `follow`, if given, sees each operand that is passed on along the way, and
/// says whether to go on from there.
SmallVector<Value> findOrigins(Value array,
                               function_ref<bool(OpOperand &)> follow = {});

/// Whether two arrays on the host may have elements in common.
bool mayAlias(Value lhs, Value rhs);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_ALIASING_H
