//===- Blocks.h - Copying and moving the ops of a block ---------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_IRUTILS_BLOCKS_H
#define CONVERTTOSPIRV_LIB_IRUTILS_BLOCKS_H

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::tospirv {

/// Copies the ops of `block`, except its terminator, to the insertion point,
/// with `arguments` in place of the block's arguments. Returns the values that
/// the copy would yield. `mapping`, if given, is used and extended.
SmallVector<Value> cloneBlock(OpBuilder &builder, Block &block,
                              ValueRange arguments,
                              IRMapping *mapping = nullptr);

/// Like `cloneBlock`, but moves the ops, and erases `block` and its terminator.
SmallVector<Value> inlineBlock(RewriterBase &rewriter, Block &block,
                               ValueRange arguments = {});

/// Replaces `call` with a copy of `body`, the one block of its callee. Returns
/// the number of ops that it has copied, nested ones included.
size_t inlineCall(Operation *call, Block &body);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_IRUTILS_BLOCKS_H
