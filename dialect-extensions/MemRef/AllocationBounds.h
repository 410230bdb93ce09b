//===- AllocationBounds.h - Bounds on the sizes of tiles --------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_MEMREF_ALLOCATIONBOUNDS_H
#define CONVERTTOSPIRV_MEMREF_ALLOCATIONBOUNDS_H

#include "mlir/IR/Operation.h"

namespace mlir::tospirv {

/// Clamps each dynamic size of an allocation in `root` to an upper bound that
/// it is found to have anyway, which makes that bound plain to later phases.
void stateAllocationBounds(Operation *root);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_MEMREF_ALLOCATIONBOUNDS_H
