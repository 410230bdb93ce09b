//===- ElideCopies.h - Copies of whole arrays that need not be --*- C++ -*-===//
//
// A tensor never changes, so earlier stages copy an array wherever a tensor
// meets memory that may: at a `to_tensor`, at the load of a global, and before
// an insertion in place. Only when kernels are formed is it settled when each
// array is read. Most of those copies are then needless, in one of three ways.
// In each, `%copy` is a new array, which is replaced by `%source`.
//
//   Moved:         %source is not used again, and nothing else refers to it.
//
//   Stored back:   copy %source to %copy
//                  ... write %copy, without touching %source ...
//                  copy %copy to %source
//
//   Shared:        Neither is written for as long as %copy is in use.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_KERNELS_ELIDECOPIES_H
#define CONVERTTOSPIRV_LIB_COMPILER_KERNELS_ELIDECOPIES_H

#include "Compiler/IR/Dialect.h"

namespace mlir::tospirv {

/// Erases those of `copies` that are needless. Each is a launch that takes two
/// arrays, and copies all of the first to all of the second. They are those of
/// `function`, in program order.
void elideCopies(func::FuncOp function, ArrayRef<LaunchOp> copies,
                 SymbolTable &kernels);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_KERNELS_ELIDECOPIES_H
