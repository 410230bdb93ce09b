//===- HostChecks.h - Bounds checks that the host can make ------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_HOSTCHECKS_H
#define CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_HOSTCHECKS_H

#include "mlir/IR/Operation.h"

namespace mlir::tospirv {

/// Most loops access an array in every iteration, at a linear function of their
/// counters. The least and the largest index are then known before the loops
/// start, so one check on the host can replace a test in each iteration:
///
///   scf.for %i = 0 to %m                 // The host checks 0 and
///     scf.for %j = 0 to %n               // (%m - 1) * %n + %n - 1.
///       memref.store %v, %a[%i * %n + %j]
///
/// If `access` is in a `gpu.launch` and is of that kind, this builds before the
/// launch the condition that `index` is always below `size`. Otherwise it
/// returns null. The condition is exact: it is false only if the program would
/// really make an access out of bounds.
Value buildHostCheck(Operation *access, Value index, Value size);

/// If `access` and `index` are those of a broadcast (Analysis/Broadcasts.h),
/// builds `index < size` before its generic. Otherwise returns null.
Value buildBroadcastCheck(Operation *access, Value index, Value size);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_HOSTCHECKS_H
