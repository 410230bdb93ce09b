//===- Passes.h - From a Linalg kernel to GPU code --------------*- C++ -*-===//
//
// Codegen emits upstream dialects. They reach SPIR-V as anyone's would.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_CODEGEN_PASSES_H
#define CONVERTTOSPIRV_LIB_CODEGEN_PASSES_H

#include "Dialect/Dialect.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::tospirv {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Codegen/Passes.h.inc"

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_CODEGEN_PASSES_H
