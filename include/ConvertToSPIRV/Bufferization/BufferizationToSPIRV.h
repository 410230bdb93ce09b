//===- BufferizationToSPIRV.h - The bufferization extension -----*- C++ -*-===//

#ifndef CONVERTTOSPIRV_BUFFERIZATION_BUFFERIZATIONTOSPIRV_H
#define CONVERTTOSPIRV_BUFFERIZATION_BUFFERIZATIONTOSPIRV_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir {

/// Attaches `ConvertToSPIRVPatternInterface` to the `bufferization` dialect.
void registerConvertBufferizationToSPIRVInterface(DialectRegistry &registry);

} // namespace mlir

#endif // CONVERTTOSPIRV_BUFFERIZATION_BUFFERIZATIONTOSPIRV_H
