//===- AttentionStrategies.h - Strategies of attention ----------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_ATTENTIONSTRATEGIES_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_ATTENTIONSTRATEGIES_H

#include "Compiler/IR/AttentionOps.h"
#include "Compiler/IR/Machine.h"

namespace mlir::tospirv {

/// Returns the strategy for `op` at `rank` in the order of expected speed.
AttentionStrategyAttr selectAttentionStrategy(AttentionOp op,
                                              const TargetDescription &target,
                                              unsigned rank);

/// Returns why `op` cannot have `strategy` on `target`, if it cannot.
std::optional<std::string> findStrategyProblem(AttentionOp op,
                                               AttentionStrategyAttr strategy,
                                               const TargetDescription &target);

/// Returns how many consecutive elements of a key or a value one lane takes, if
/// `lanes` share it. `type` is that of all keys or values.
int64_t getColumnRun(ShapedType type, int64_t lanes, const Machine &machine);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_ATTENTIONSTRATEGIES_H
