//===- Passes.h - Which ops share a kernel ----------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_KERNELS_PASSES_H
#define CONVERTTOSPIRV_LIB_COMPILER_KERNELS_PASSES_H

#include "Compiler/IR/PassBase.h"

namespace mlir::tospirv {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Compiler/Kernels/Passes.h.inc"

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_KERNELS_PASSES_H
