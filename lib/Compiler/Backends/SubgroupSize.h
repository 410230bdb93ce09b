//===- SubgroupSize.h - The subgroup size of a given kernel -----*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_BACKENDS_SUBGROUPSIZE_H
#define CONVERTTOSPIRV_LIB_COMPILER_BACKENDS_SUBGROUPSIZE_H

#include "Compiler/IR/Dialect.h"

namespace mlir::tospirv {

/// Gives `kernel` a `subgroup_size` if it needs one and its strategy has not
/// chosen it, as when the program has brought the kernel's code itself. Fails
/// if that code states a size that the target does not have.
LogicalResult settleSubgroupSize(KernelOp kernel);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_BACKENDS_SUBGROUPSIZE_H
