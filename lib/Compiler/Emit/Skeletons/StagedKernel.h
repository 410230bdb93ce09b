//===- StagedKernel.h - The skeleton of a staged product --------*- C++ -*-===//
//
// This skeleton serves the strategies with `staging`, which are those of
// matmuls and convolutions on a GPU. Its parts are
//
//   ResultBlock.h           which results a workgroup computes
//   Staging.h               how their inputs get to workgroup memory
//   StagedKernel.cpp        scalar code that multiplies those, or
//   CooperativeMatrices.h   matrix instructions that do
//   Epilogue.h              the consumers of the sums, and the stores
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_STAGEDKERNEL_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_STAGEDKERNEL_H

#include "Compiler/IR/Dialect.h"
#include "ConvertToSPIRV/Compiler/Emit/KernelBuilder.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// Implements `KernelRootOpInterface::emitKernel` for a strategy with
/// `staging`.
void emitStagedKernel(linalg::GenericOp root, StrategyAttr strategy,
                      KernelBuilder &kernel);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_STAGEDKERNEL_H
