//===- StrategySearch.h - The strategy for a kernel -------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_STRATEGYSEARCH_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_STRATEGYSEARCH_H

#include "Compiler/IR/Dialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// Returns the simplest strategy: each iteration of the parallel loops has an
/// invocation, and nothing is unrolled.
StrategyAttr getSimplestStrategy(linalg::GenericOp root);

/// Returns the strategy at `rank` in the order of expected speed on `target`,
/// where 0 is the fastest. Any rank past the last gives the generic strategy.
Attribute searchStrategy(linalg::GenericOp root,
                         const TargetDescription &target, size_t rank);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_STRATEGYSEARCH_H
