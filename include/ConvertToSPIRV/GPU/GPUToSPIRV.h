//===- GPUToSPIRV.h - The gpu extension -------------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_GPU_GPUTOSPIRV_H
#define CONVERTTOSPIRV_GPU_GPUTOSPIRV_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir {

/// Attaches `ConvertToSPIRVPatternInterface` to the `gpu` dialect.
void registerConvertGPUToSPIRVInterface(DialectRegistry &registry);

} // namespace mlir

#endif // CONVERTTOSPIRV_GPU_GPUTOSPIRV_H
