//===- Update.h - The kernel of a scatter -----------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_UPDATE_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_UPDATE_H

#include "Compiler/IR/ScatterOps.h"

namespace mlir::tospirv {

/// Emits the kernel of `op`. An invocation takes `length` consecutive elements
/// of a slice, and neighbouring invocations take neighbouring such parts.
void emitUpdateKernel(UpdateOp op, FlatAttr strategy, KernelBuilder &kernel);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_UPDATE_H
