//===- Passes.h - How a kernel is spread over a device ----------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_PASSES_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_PASSES_H

#include "Compiler/IR/PassBase.h"

namespace mlir::tospirv {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Compiler/Strategy/Passes.h.inc"

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_PASSES_H
