//===- MathToSPIRV.h - The math extension -----------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_MATH_MATHTOSPIRV_H
#define CONVERTTOSPIRV_MATH_MATHTOSPIRV_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir {

/// Attaches `ConvertToSPIRVPatternInterface` to the `math` dialect.
void registerConvertMathToSPIRVInterface(DialectRegistry &registry);

} // namespace mlir

#endif // CONVERTTOSPIRV_MATH_MATHTOSPIRV_H
