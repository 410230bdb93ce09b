//===- Blocks.h - Copying and moving the ops of a block ---------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_IRUTILS_BLOCKS_H
#define CONVERTTOSPIRV_LIB_IRUTILS_BLOCKS_H

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::tospirv {

/// Copies the ops of `block` to the insertion point, with `arguments` for its
/// own. Returns the counterparts of the operands of its terminator, which is
/// not copied. `mapping`, if given, is used and extended.
SmallVector<Value> cloneBlock(OpBuilder &builder, Block &block,
                              ValueRange arguments,
                              IRMapping *mapping = nullptr);

/// Does the same by moving the ops, and erases `block` with its terminator.
SmallVector<Value> inlineBlock(RewriterBase &rewriter, Block &block,
                               ValueRange arguments = {});

/// Replaces `call` with a copy of `body`, the one block of its callee. Returns
/// the number of ops that it has copied, nested ones included.
size_t inlineCall(Operation *call, Block &body);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_IRUTILS_BLOCKS_H
