//===- TosaParameters.h - What TOSA's verifiers cannot read -----*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_INPUT_DIALECTS_TOSAPARAMETERS_H
#define CONVERTTOSPIRV_LIB_COMPILER_INPUT_DIALECTS_TOSAPARAMETERS_H

#include "mlir/IR/Operation.h"

namespace mlir::tospirv {

/// TOSA's verifiers read a zero point or a shift if it is a constant, and crash
/// if that is a `dense_resource`. This refuses such an op in `root`, which need
/// not be valid.
LogicalResult checkTosaParameters(Operation *root);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_INPUT_DIALECTS_TOSAPARAMETERS_H
