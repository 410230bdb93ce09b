//===- Passes.h - Workarounds for drivers -----------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_QUIRKS_PASSES_H
#define CONVERTTOSPIRV_LIB_COMPILER_QUIRKS_PASSES_H

#include "Compiler/IR/PassBase.h"

namespace mlir::tospirv {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Compiler/Quirks/Passes.h.inc"

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_QUIRKS_PASSES_H
