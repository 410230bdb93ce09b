//===- SubViews.cpp - Subviews that upstream misreads ---------------------===//

#include "IRUtils/SubViews.h"

#include "mlir/IR/PatternMatch.h"

using namespace mlir;

/// Whether upstream's `getDroppedDims` would give a wrong answer for `op`, or
/// crash.
static bool isMisread(memref::SubViewOp op) {
  ArrayRef<int64_t> sizes = op.getStaticSizes();
  ArrayRef<int64_t> shape = op.getType().getShape();
  // If the result keeps a dimension of size 1, sizes alone do not tell which
  // were dropped. Upstream then compares the result's strides with the
  // source's, as if `op` had no strides of its own, and crashes if they do not
  // match. A stride that is an operand counts even if it is 1, since it makes
  // the stride in the type dynamic.
  bool hasChoice = shape.size() < sizes.size() && llvm::is_contained(shape, 1);
  if (hasChoice && llvm::any_of(op.getStaticStrides(),
                                [](int64_t stride) { return stride != 1; }))
    return true;
  llvm::SmallBitVector dropped = op.getDroppedDims();
  SmallVector<int64_t> asRead;
  for (auto [dim, size] : llvm::enumerate(sizes))
    if (!dropped[dim])
      asRead.push_back(size);
  return ArrayRef(asRead) != shape;
}

LogicalResult tospirv::restateMisreadSubView(memref::SubViewOp op,
                                             PatternRewriter &rewriter) {
  if (!isMisread(op))
    return failure();
  ArrayRef<int64_t> sizes = op.getStaticSizes();
  ArrayRef<int64_t> shape = op.getType().getShape();

  // Each dimension that is kept is collapsed with the dropped ones before it,
  // and the last one also with those after it.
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
  // Collapsing may give a dimension of size 1 another stride than `op` does.
  // That is harmless, but a cast between two static strides would be invalid.
  auto type = cast<MemRefType>(whole.getType());
  auto anyLayout = StridedLayoutAttr::get(
      op.getContext(), ShapedType::kDynamic,
      SmallVector<int64_t>(type.getRank(), ShapedType::kDynamic));
  whole = memref::CastOp::create(
      rewriter, loc, MemRefType(MemRefType::Builder(type).setLayout(anyLayout)),
      whole);
  rewriter.replaceOpWithNewOp<memref::CastOp>(
      op, op.getType(),
      memref::CollapseShapeOp::create(rewriter, loc, whole, groups));
  return success();
}
