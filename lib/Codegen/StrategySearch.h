//===- StrategySearch.h - The strategy for a kernel -------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_CODEGEN_STRATEGYSEARCH_H
#define CONVERTTOSPIRV_LIB_CODEGEN_STRATEGYSEARCH_H

#include "Dialect/Dialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// Returns the strategy that gives each row an invocation.
StrategyAttr getGenericStrategy(linalg::GenericOp root);

/// Returns one to `count` different strategies, from the one that a model of
/// `target` expects to be fastest on.
SmallVector<StrategyAttr> searchStrategies(linalg::GenericOp root,
                                           const TargetDescription &target,
                                           size_t count);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_CODEGEN_STRATEGYSEARCH_H
