//===- GroupAccesses.h - Vectors of neighbouring accesses -------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_GROUPACCESSES_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_GROUPACCESSES_H

#include "Compiler/IR/Machine.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::tospirv {

/// Lowers each `tospirv.load_element` and `tospirv.store_element` in `body` to
/// upstream's ops. Those of neighbouring elements are merged into a
/// `vector.load` or `vector.store`, wherever their alignment is known.
///
/// To merge them, loads move up and stores move down within their block, with
/// no check for aliasing, but never past a barrier. That is right for generated
/// code, which between barriers stores an element once, and does not load it
/// afterwards.
void groupAccesses(func::FuncOp body, const Machine &machine);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_GROUPACCESSES_H
