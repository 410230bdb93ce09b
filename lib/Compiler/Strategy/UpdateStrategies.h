//===- UpdateStrategies.h - Strategies for a scatter's kernels --*- C++ -*-===//
//
// A `tospirv.update` takes a `#tospirv.flat` of one round. Its `length` is how
// many consecutive elements of a slice an invocation has.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_UPDATESTRATEGIES_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_UPDATESTRATEGIES_H

#include "Compiler/IR/ScatterOps.h"

namespace mlir::tospirv {

/// Returns the strategies of `op`, best first. The last is the simplest.
SmallVector<FlatAttr> getUpdateStrategies(UpdateOp op,
                                          const TargetDescription &target);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_UPDATESTRATEGIES_H
