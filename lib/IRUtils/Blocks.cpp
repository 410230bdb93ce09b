//===- Blocks.cpp - Copying and moving the ops of a block -----------------===//

#include "IRUtils/Blocks.h"

using namespace mlir;
using namespace mlir::tospirv;

SmallVector<Value> tospirv::cloneBlock(OpBuilder &builder, Block &block,
                                       ValueRange arguments,
                                       IRMapping *mapping) {
  IRMapping own;
  IRMapping &values = mapping ? *mapping : own;
  values.map(block.getArguments(), arguments);
  for (Operation &op : block.without_terminator())
    builder.clone(op, values);
  return llvm::map_to_vector(
      block.getTerminator()->getOperands(),
      [&](Value value) { return values.lookupOrDefault(value); });
}

SmallVector<Value> tospirv::inlineBlock(RewriterBase &rewriter, Block &block,
                                        ValueRange arguments) {
  Operation *terminator = block.getTerminator();
  rewriter.inlineBlockBefore(&block, rewriter.getInsertionBlock(),
                             rewriter.getInsertionPoint(), arguments);
  SmallVector<Value> yielded = terminator->getOperands();
  rewriter.eraseOp(terminator);
  return yielded;
}

size_t tospirv::inlineCall(Operation *call, Block &body) {
  IRRewriter rewriter(call);
  IRMapping mapping;
  rewriter.replaceOp(call,
                     cloneBlock(rewriter, body, call->getOperands(), &mapping));
  return mapping.getOperationMap().size();
}
