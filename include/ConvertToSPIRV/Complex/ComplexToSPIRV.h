//===- ComplexToSPIRV.h - The complex extension -----------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_COMPLEX_COMPLEXTOSPIRV_H
#define CONVERTTOSPIRV_COMPLEX_COMPLEXTOSPIRV_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir {

/// Attaches `ConvertToSPIRVPatternInterface` to the `complex` dialect.
void registerConvertComplexToSPIRVInterface(DialectRegistry &registry);

} // namespace mlir

#endif // CONVERTTOSPIRV_COMPLEX_COMPLEXTOSPIRV_H
