//===- StagedStrategies.h - Strategies for contractions on GPUs -*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_STAGEDSTRATEGIES_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_STAGEDSTRATEGIES_H

#include "Compiler/IR/Dialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// Returns strategies that stage the inputs of `root`, the most promising
/// first. There are none unless both its factors are reused enough.
SmallVector<StrategyAttr> listStagedStrategies(linalg::GenericOp root,
                                               const TargetDescription &target);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_STAGEDSTRATEGIES_H
