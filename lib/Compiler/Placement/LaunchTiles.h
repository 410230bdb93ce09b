//===- LaunchTiles.h - One launch for a loop over tiles ---------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_LAUNCHTILES_H
#define CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_LAUNCHTILES_H

#include "ConvertToSPIRV/TargetDescription.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::tospirv {

/// In which calls a loop over tiles is one launch.
enum class TileLaunch : uint8_t { Always, IfItFits, Never };

/// Builds one launch for `loop`, a loop of the host that has no results. Its
/// body may have Linalg ops, parallel loops and allocations of any size, but
/// nothing else that needs the host. One kernel may need too much memory or be
/// too long for the driver. So unless the result is `Always`, the loop is left
/// for the calls in which that is so.
TileLaunch launchTiles(scf::ParallelOp loop, const TargetDescription &target);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_LAUNCHTILES_H
