//===- StrategyRules.h - Whether a strategy can be applied ------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_STRATEGYRULES_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_STRATEGYRULES_H

#include "Compiler/IR/Dialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// Returns why `strategy` does not fit `root` on `target`, if it does not.
std::optional<std::string> findStrategyProblem(linalg::GenericOp root,
                                               StrategyAttr strategy,
                                               const TargetDescription &target);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_STRATEGYRULES_H
