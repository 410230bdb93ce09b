//===- LowerPrints.h - Make kernels print into a log ------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_LOWERPRINTS_H
#define CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_LOWERPRINTS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::tospirv {

/// Makes each launch in `function` that prints write a log, which the host then
/// shows. Emits an error for a print that is in no launch.
LogicalResult lowerPrints(func::FuncOp function);

/// Whether `lowerPrints` has found prints in `launch`.
bool hasLog(gpu::LaunchOp launch);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_LOWERPRINTS_H
