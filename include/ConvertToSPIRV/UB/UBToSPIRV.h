//===- UBToSPIRV.h - The ub extension ---------------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_UB_UBTOSPIRV_H
#define CONVERTTOSPIRV_UB_UBTOSPIRV_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir::ub {

/// Attaches `ConvertToSPIRVPatternInterface` to the `ub` dialect.
void registerConvertUBToSPIRVInterface(DialectRegistry &registry);

} // namespace mlir::ub

#endif // CONVERTTOSPIRV_UB_UBTOSPIRV_H
