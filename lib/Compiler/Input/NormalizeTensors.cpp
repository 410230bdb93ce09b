//===- NormalizeTensors.cpp - Reduce tensor ops to a few kinds ------------===//
//
// Programs that were prepared for upstream's bufferization say where tensors
// should be stored. This compiler decides on storage by itself, so the patterns
// here keep only the values that such ops compute.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Input/Normalize.h"

#include "Compiler/IR/PassBase.h"

using namespace mlir;
using namespace mlir::tospirv;

static LogicalResult
lowerMaterialize(bufferization::MaterializeInDestinationOp op,
                 PatternRewriter &rewriter) {
  if (op->getNumResults() == 0)
    return failure();
  rewriter.replaceOpWithNewOp<tensor::CastOp>(op, op.getResult().getType(),
                                              op.getSource());
  return success();
}

static LogicalResult lowerAllocTensor(bufferization::AllocTensorOp op,
                                      PatternRewriter &rewriter) {
  if (op.getCopy())
    rewriter.replaceOp(op, op.getCopy());
  else
    rewriter.replaceOpWithNewOp<tensor::EmptyOp>(op, op.getType(),
                                                 op.getDynamicSizes());
  return success();
}

void tospirv::populateNormalizeTensorPatterns(RewritePatternSet &patterns) {
  patterns.add(lowerMaterialize).add(lowerAllocTensor);
}
