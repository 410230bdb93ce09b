//===- Loops.h - The forms of loops -----------------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_IRUTILS_LOOPS_H
#define CONVERTTOSPIRV_LIB_IRUTILS_LOOPS_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::tospirv {

/// Returns how often `loop` runs, if its bounds are constants. Upstream's count
/// is 0 where their distance overflows, as from -100 to 100 in i8.
std::optional<uint64_t> countTrips(scf::ForOp loop);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_IRUTILS_LOOPS_H
