//===- SCFToSPIRV.h - The scf extension -------------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_SCF_SCFTOSPIRV_H
#define CONVERTTOSPIRV_SCF_SCFTOSPIRV_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir {

/// Attaches `ConvertToSPIRVPatternInterface` to the `scf` dialect.
void registerConvertSCFToSPIRVInterface(DialectRegistry &registry);

} // namespace mlir

#endif // CONVERTTOSPIRV_SCF_SCFTOSPIRV_H
