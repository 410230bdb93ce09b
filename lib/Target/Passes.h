//===- Passes.h - From GPU code to a target's modules -----------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_TARGET_PASSES_H
#define CONVERTTOSPIRV_LIB_TARGET_PASSES_H

#include "Codegen/Passes.h"
#include "Dialect/Dialect.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Pass/Pass.h"

namespace mlir::tospirv {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Target/Passes.h.inc"

/// Adds all of `linalg-to-spirv` that follows the choice of a target.
void buildCompilationPipeline(OpPassManager &pm,
                              const SelectStrategyPassOptions &strategies,
                              bool validate);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_TARGET_PASSES_H
