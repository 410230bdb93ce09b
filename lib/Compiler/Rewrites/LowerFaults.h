//===- LowerFaults.h - From marks of faults to assertions -------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_REWRITES_LOWERFAULTS_H
#define CONVERTTOSPIRV_LIB_COMPILER_REWRITES_LOWERFAULTS_H

#include "mlir/IR/Operation.h"

namespace mlir::tospirv {

/// Replaces each `tospirv.checked` in `root` with assertions at the places
/// where its value would have an effect. `root` is a `gpu.launch`, or a
/// function of the host.
void lowerFaults(Operation *root);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_REWRITES_LOWERFAULTS_H
