//===- WidenAccesses.h - Merge neighbouring accesses ------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_WIDENACCESSES_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_WIDENACCESSES_H

#include "Compiler/Strategy/CostModel.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::tospirv {

/// Merges the loads and the stores of neighbouring elements of the arguments of
/// `body` into accesses of up to four words, wherever their alignment is known.
///
/// Loads move up and stores down within their block. That is right for
/// generated code, which stores an element once and never loads it afterwards.
void widenAccesses(func::FuncOp body, const Machine &machine);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_WIDENACCESSES_H
