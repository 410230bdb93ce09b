//===- WorkgroupLayout.h - What a workgroup exchanges -----------*- C++ -*-===//
//
// The check of a strategy and the code that applies it must agree on how
// invocations exchange values. Both get it from here, or for `staging` from
// StagedLayout.h.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_WORKGROUPLAYOUT_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_WORKGROUPLAYOUT_H

#include "Compiler/IR/Dialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// Returns the size of the subgroups through which a workgroup of `size` can
/// exchange values, or 0 if it cannot. `chosen` is the strategy's
/// `subgroup_size`, and 0 asks for the target's default.
int64_t getShuffleWidth(const TargetDescription &target, int64_t size,
                        int64_t chosen = 0);
inline int64_t getShuffleWidth(const TargetDescription &target,
                               StrategyAttr strategy) {
  return getShuffleWidth(target, strategy.getWorkgroupSize(),
                         strategy.getSubgroupSize());
}

/// Returns the type in which invocations exchange values of `type`. Narrow ones
/// travel in 32 bits, which needs no feature of the device.
Type getWordType(Type type);

/// The widest load or store of a GPU, four words.
constexpr int64_t kWidestAccessBytes = 16;

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_WORKGROUPLAYOUT_H
