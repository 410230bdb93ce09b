//===- LoopLimit.h - A driver that cuts loops short -------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_QUIRKS_LOOPLIMIT_H
#define CONVERTTOSPIRV_LIB_COMPILER_QUIRKS_LOOPLIMIT_H

#include "mlir/IR/Operation.h"

namespace mlir::tospirv {

/// Returns a bound on what one run of `op` takes from the budget described at
/// `TargetQuirks::maxLoopIterations`, or nothing if none is known.
std::optional<int64_t> countLoopIterations(Operation *op);

std::optional<int64_t> countLoopIterations(Region &region);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_QUIRKS_LOOPLIMIT_H
