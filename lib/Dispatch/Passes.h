//===- Passes.h - From a program to kernels ---------------------*- C++ -*-===//
//
// Dispatch splits a program into `tospirv.kernel`s and a host schedule.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_DISPATCH_PASSES_H
#define CONVERTTOSPIRV_LIB_DISPATCH_PASSES_H

#include "Dialect/Dialect.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Pass/Pass.h"

namespace mlir::tospirv {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Dispatch/Passes.h.inc"

/// Adds the passes of this folder, in order, to a pipeline on modules.
void buildDispatchPipeline(OpPassManager &pm);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_DISPATCH_PASSES_H
