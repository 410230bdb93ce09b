//===- Signs.h - Integer types that have a sign -----------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_INPUT_SIGNS_H
#define CONVERTTOSPIRV_LIB_COMPILER_INPUT_SIGNS_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::tospirv {

/// Replaces types such as `ui8` and `si32` with the signless ones of their
/// width, and removes the casts between the two. TOSA's ops lose their signs
/// too, so the caller must rewrite those whose result depends on them.
void dropSigns(ModuleOp module);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_INPUT_SIGNS_H
