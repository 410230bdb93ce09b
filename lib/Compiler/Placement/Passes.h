//===- Passes.h - What runs on the host and the device ----------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_PASSES_H
#define CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_PASSES_H

#include "Compiler/IR/PassBase.h"

namespace mlir::tospirv {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Compiler/Placement/Passes.h.inc"

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_PLACEMENT_PASSES_H
