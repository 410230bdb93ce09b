//===- NormalizeTensors.cpp - Reduce tensor ops to a few kinds ------------===//
//
// Programs that were prepared for upstream's bufferization say where tensors
// should be stored, and tiled programs assemble tensors in an `scf.forall`.
// This compiler decides on storage by itself, so the patterns here keep only
// the values that such ops compute.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Input/Normalize.h"

#include "Compiler/IR/PassBase.h"
#include "IRUtils/Blocks.h"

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

/// Replaces an `scf.forall` that yields tensors with loops on the host, so the
/// kernels of its iterations are launched one after another:
///
///   scf.forall (%i) ... shared_outs(%out = %init) {
///     scf.forall.in_parallel { tensor.parallel_insert_slice %x into %out }
///   }
///
/// becomes
///
///   scf.for %i ... iter_args(%out = %init) {
///     %next = tensor.insert_slice %x into %out
///     scf.yield %next
///   }
static LogicalResult lowerTensorForall(scf::ForallOp op,
                                       PatternRewriter &rewriter) {
  if (op.getNumResults() == 0)
    return failure();
  auto buildBody = [&](OpBuilder &body, Location loc, ValueRange indices,
                       ValueRange carried) {
    IRMapping mapping;
    cloneBlock(body, *op.getBody(),
               llvm::to_vector(llvm::concat<Value>(indices, carried)),
               &mapping);
    for (Operation &yielding : op.getTerminator().getYieldingOps()) {
      auto insert =
          cast<tensor::ParallelInsertSliceOp>(body.clone(yielding, mapping));
      mapping.map(cast<tensor::ParallelInsertSliceOp>(yielding).getDest(),
                  tensor::InsertSliceOp::create(
                      body, loc, insert.getSource(), insert.getDest(),
                      insert.getMixedOffsets(), insert.getMixedSizes(),
                      insert.getMixedStrides()));
      rewriter.eraseOp(insert);
    }
    return scf::ValueVector(
        llvm::map_to_vector(op.getRegionIterArgs(),
                            [&](Value out) { return mapping.lookup(out); }));
  };
  rewriter.replaceOp(
      op, scf::buildLoopNest(rewriter, op.getLoc(), op.getLowerBound(rewriter),
                             op.getUpperBound(rewriter), op.getStep(rewriter),
                             op.getOutputs(), buildBody)
              .results);
  return success();
}

void tospirv::populateNormalizeTensorPatterns(RewritePatternSet &patterns) {
  patterns.add(lowerMaterialize).add(lowerAllocTensor).add(lowerTensorForall);
}
