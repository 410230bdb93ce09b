//===- StrategySearch.h - The strategy for a kernel -------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_STRATEGYSEARCH_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_STRATEGYSEARCH_H

#include "Compiler/IR/Dialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// Returns the strategy that gives each row an invocation.
StrategyAttr getGenericStrategy(linalg::GenericOp root);

/// Returns the strategy at `rank`, in the order of their expected times on
/// `target`. After the last comes the generic one.
StrategyAttr searchStrategy(linalg::GenericOp root,
                            const TargetDescription &target, size_t rank);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_STRATEGYSEARCH_H
