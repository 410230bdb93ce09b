//===- TensorToSPIRV.h - The tensor extension -------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_TENSOR_TENSORTOSPIRV_H
#define CONVERTTOSPIRV_TENSOR_TENSORTOSPIRV_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir {

/// Attaches `ConvertToSPIRVPatternInterface` to the `tensor` dialect.
void registerConvertTensorToSPIRVInterface(DialectRegistry &registry);

} // namespace mlir

#endif // CONVERTTOSPIRV_TENSOR_TENSORTOSPIRV_H
