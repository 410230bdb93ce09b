//===- SubViews.cpp - Subviews that upstream misreads ---------------------===//

#include "IRUtils/SubViews.h"

#include "mlir/IR/PatternMatch.h"

using namespace mlir;

LogicalResult tospirv::restateMisreadSubView(memref::SubViewOp op,
                                             PatternRewriter &rewriter) {
  ArrayRef<int64_t> sizes = op.getStaticSizes();
  ArrayRef<int64_t> shape = op.getType().getShape();
  llvm::SmallBitVector dropped = op.getDroppedDims();
  SmallVector<int64_t> asRead;
  for (auto [dim, size] : llvm::enumerate(sizes))
    if (!dropped[dim])
      asRead.push_back(size);
  if (ArrayRef(asRead) == shape)
    return failure();

  // Each dimension that is kept takes in the dropped ones before it, and the
  // last also those after it.
  SmallVector<ReassociationIndices> groups(shape.size());
  size_t kept = 0;
  for (auto [dim, size] : llvm::enumerate(sizes)) {
    groups[std::min(kept, shape.size() - 1)].push_back(dim);
    if (kept < shape.size() && size == shape[kept])
      ++kept;
  }
  Location loc = op.getLoc();
  Value whole = memref::SubViewOp::create(
      rewriter, loc, op.getSource(), op.getMixedOffsets(), op.getMixedSizes(),
      op.getMixedStrides());
  rewriter.replaceOpWithNewOp<memref::CastOp>(
      op, op.getType(),
      memref::CollapseShapeOp::create(rewriter, loc, whole, groups));
  return success();
}
