//===- LaunchTiles.h - One launch for a loop over tiles ---------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_LAUNCHTILES_H
#define CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_LAUNCHTILES_H

#include "ConvertToSPIRV/TargetDescription.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::tospirv {

/// Replaces `loop`, a loop of the host that has no results, with one launch.
/// Its body may have Linalg ops, parallel loops and allocations of any size,
/// but nothing else that needs the host. Fails, and leaves the loop, if one
/// kernel would need too much memory or be too long for the driver.
LogicalResult launchTiles(scf::ParallelOp loop,
                          const TargetDescription &target);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_LAUNCHTILES_H
