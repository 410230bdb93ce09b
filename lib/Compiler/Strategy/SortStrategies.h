//===- SortStrategies.h - Strategies for sorting ----------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_SORTSTRATEGIES_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_SORTSTRATEGIES_H

#include "Compiler/Analysis/Sorts.h"

namespace mlir::tospirv {

/// Returns the strategy at `rank` for an op that is one kernel, as those are
/// that Kernels/SplitSorts.cpp leaves. Returns null for any other.
SortingAttr selectSortStrategy(const Sorting &sorting,
                               const TargetDescription &target, unsigned rank);

/// Says why the op cannot have `strategy` on `target`, if it cannot.
std::optional<std::string> findStrategyProblem(const Sorting &sorting,
                                               SortingAttr strategy,
                                               const TargetDescription &target);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_SORTSTRATEGIES_H
