//===- MemRefToSPIRV.h - The memref extension -------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_MEMREF_MEMREFTOSPIRV_H
#define CONVERTTOSPIRV_MEMREF_MEMREFTOSPIRV_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir {

/// Attaches `ConvertToSPIRVPatternInterface` to the `memref` dialect.
void registerConvertMemRefToSPIRVInterface(DialectRegistry &registry);

} // namespace mlir

#endif // CONVERTTOSPIRV_MEMREF_MEMREFTOSPIRV_H
