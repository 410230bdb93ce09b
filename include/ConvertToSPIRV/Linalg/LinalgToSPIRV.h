//===- LinalgToSPIRV.h - The linalg extension -------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LINALG_LINALGTOSPIRV_H
#define CONVERTTOSPIRV_LINALG_LINALGTOSPIRV_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir {

/// Attaches `ConvertToSPIRVPatternInterface` to the `linalg` dialect.
void registerConvertLinalgToSPIRVInterface(DialectRegistry &registry);

} // namespace mlir

#endif // CONVERTTOSPIRV_LINALG_LINALGTOSPIRV_H
