//===- DecomposeAttention.h - Attention as generics -------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_REWRITES_DECOMPOSEATTENTION_H
#define CONVERTTOSPIRV_LIB_COMPILER_REWRITES_DECOMPOSEATTENTION_H

#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/AttentionOps.h"

namespace mlir::tospirv {

/// Builds the result of `op` with two products and a softmax, which store the
/// scores. That is for the sizes and the targets that its kernel does not suit.
Value decomposeAttention(OpBuilder &builder, AttentionOp op,
                         ShapeResolver &shapes);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_REWRITES_DECOMPOSEATTENTION_H
