//===- Passes.h - From GPU code to a target's modules -----------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_BACKENDS_PASSES_H
#define CONVERTTOSPIRV_LIB_COMPILER_BACKENDS_PASSES_H

#include "Compiler/IR/PassBase.h"

namespace mlir::tospirv {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Compiler/Backends/Passes.h.inc"

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_BACKENDS_PASSES_H
