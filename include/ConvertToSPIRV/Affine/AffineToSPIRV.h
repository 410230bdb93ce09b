//===- AffineToSPIRV.h - The affine extension -------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_AFFINE_AFFINETOSPIRV_H
#define CONVERTTOSPIRV_AFFINE_AFFINETOSPIRV_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir {

/// Attaches `ConvertToSPIRVPatternInterface` to the `affine` dialect.
void registerConvertAffineToSPIRVInterface(DialectRegistry &registry);

} // namespace mlir

#endif // CONVERTTOSPIRV_AFFINE_AFFINETOSPIRV_H
