//===- WidenAccesses.h - Merge neighbouring accesses ------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_WIDENACCESSES_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_WIDENACCESSES_H

#include "Compiler/Strategy/CostModel.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::tospirv {

/// Lowers each `tospirv.load_element` and `tospirv.store_element` in `body` to
/// `memref` ops. Those of neighbouring elements are merged into accesses of up
/// to four words, wherever their alignment is known.
///
/// To merge them, loads move up and stores move down within their block, with
/// no check for aliasing. That is right for generated code, which stores an
/// element once and never loads it afterwards.
void widenAccesses(func::FuncOp body, const Machine &machine);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_WIDENACCESSES_H
