//===- Scan.h - The kernel of a scan ----------------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_SCAN_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_SCAN_H

#include "Compiler/IR/ScanOps.h"
#include "ConvertToSPIRV/Compiler/Emit/KernelBuilder.h"

namespace mlir::tospirv {

/// Emits the kernel whose root is `scan`, with a verified strategy.
void emitScanKernel(const Scan &scan, ScanningAttr strategy,
                    KernelBuilder &kernel);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_SCAN_H
