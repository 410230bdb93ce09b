//===- StrategySearch.h - The strategy for a kernel -------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_CODEGEN_STRATEGYSEARCH_H
#define CONVERTTOSPIRV_LIB_CODEGEN_STRATEGYSEARCH_H

#include "Dialect/Dialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// Whether several invocations may share a row of the kernel around `root`.
bool canShareRows(linalg::GenericOp root);

/// Returns the strategy that gives each row an invocation.
StrategyAttr getGenericStrategy(linalg::GenericOp root);

/// Returns the strategy that a model of `target` expects to be fastest.
StrategyAttr searchStrategy(linalg::GenericOp root,
                            const TargetDescription &target);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_CODEGEN_STRATEGYSEARCH_H
