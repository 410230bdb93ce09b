//===- Broadcasts.cpp - A dynamic broadcast as a slice --------------------===//

#include "Compiler/Input/Attention/Broadcasts.h"

#include "Compiler/Analysis/Broadcasts.h"
#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Checks.h"
#include "Compiler/Rewrites/Slices.h"
#include "ConvertToSPIRV/Compiler/Analysis/SizeBuilder.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace mlir::tospirv;

/// Returns the indices of `gather`, if its generic only broadcasts. Any other
/// read that may be out of bounds must stay a fault, which the program may
/// discard.
static std::optional<SmallVector<BroadcastIndex>>
matchBroadcast(tensor::ExtractOp gather, ShapeResolver &shapes) {
  if (!isYieldedGather(gather))
    return std::nullopt;
  auto op = cast<linalg::GenericOp>(gather->getParentOp());
  SmallVector<Value> loops = shapes.getLoopSizes(op);
  SmallVector<BroadcastIndex> indices;
  for (auto [value, available] : llvm::zip_equal(
           gather.getIndices(), shapes.getSizes(gather.getTensor()))) {
    std::optional<BroadcastIndex> index = matchBroadcastIndex(value);
    if (!index)
      return std::nullopt;
    std::optional<int64_t> size = getConstantIntValue(available);
    std::optional<int64_t> needed =
        index->loop ? getConstantIntValue(loops[*index->loop]) : 1;
    if (index->size ? size.has_value() : !size || size != needed)
      return std::nullopt;
    indices.push_back(*index);
  }
  return indices;
}

void tospirv::restateBroadcast(tensor::ExtractOp gather) {
  ShapeResolver shapes;
  std::optional<SmallVector<BroadcastIndex>> indices =
      matchBroadcast(gather, shapes);
  if (!indices)
    return;

  auto op = cast<linalg::GenericOp>(gather->getParentOp());
  OpBuilder builder(op);
  Location loc = op.getLoc();
  SizeBuilder math(builder, gather, shapes);
  SmallVector<Value> loops = shapes.getLoopSizes(op), sizes, strides;
  SmallVector<AffineExpr> exprs;
  Value zero = math.constant(0), one = math.constant(1);
  for (auto [dim, index, available] :
       llvm::enumerate(*indices, shapes.getSizes(gather.getTensor()))) {
    sizes.push_back(index.loop ? loops[*index.loop] : one);
    strides.push_back(one);
    exprs.push_back(index.loop ? builder.getAffineDimExpr(*index.loop)
                               : builder.getAffineConstantExpr(0));
    if (!index.size)
      continue;
    strides.back() = arith::SelectOp::create(
        builder, loc, index.buildIsBroadcast(builder, loc), zero, one);
    math.require(index.buildIsInBounds(builder, loc, loops, available),
                 getOutOfBoundsProblem(dim));
  }
  Value slice = buildSlice(
      builder, loc, /*type=*/nullptr, gather.getTensor(),
      SmallVector<OpFoldResult>(sizes.size(), builder.getIndexAttr(0)),
      getAsOpFoldResult(sizes), getAsOpFoldResult(strides));
  SmallVector<AffineMap> maps = {
      AffineMap::get(loops.size(), 0, exprs, op.getContext()),
      op.getIndexingMapsArray().back()};
  IRRewriter(op).replaceOpWithNewOp<linalg::GenericOp>(
      op, op.getResultTypes(), slice, op.getOutputs(), maps,
      op.getIteratorTypesArray(),
      [&](OpBuilder &body, Location, ValueRange elements) {
        linalg::YieldOp::create(body, loc, elements.front());
      });
}
