//===- HostChecks.h - Bounds checks that the host can make ------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_HOSTCHECKS_H
#define CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_HOSTCHECKS_H

#include "mlir/IR/Operation.h"

namespace mlir::tospirv {

/// Most loops access an array at a linear function of their counters, in every
/// iteration. Then the least and the largest index are known before the loops
/// start, so one check on the host can stand for one in each iteration:
///
///   scf.for %i = 0 to %m                 // The host checks 0 and
///     scf.for %j = 0 to %n               // (%m - 1) * %n + %n - 1.
///       memref.store %v, %a[%i * %n + %j]
///
/// If `access`, inside a `gpu.launch`, is of that kind, this builds before the
/// launch whether `index` is always below `size`. Otherwise it returns null.
/// The result is exact: if it is false, the program is at fault.
Value buildHostCheck(Operation *access, Value index, Value size);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_HOSTCHECKS_H
