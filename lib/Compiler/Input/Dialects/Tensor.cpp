//===- Tensor.cpp - Decompose ops of the tensor dialect -------------------===//
//
// Slices, pads, concatenations and reshapes have the element interface: a
// kernel can compute any one element of their result, so they are fused as they
// are. The patterns here restate the other ops of the tensor dialect in terms
// of those, of Linalg, and of `tospirv.scatter`.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Checks.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/IR/ScatterOps.h"
#include "Compiler/Input/Dialects/Coordinates.h"
#include "Compiler/Input/Dialects/Decompositions.h"
#include "Compiler/Rewrites/Arrays.h"
#include "ConvertToSPIRV/Compiler/Analysis/SizeBuilder.h"
#include "ConvertToSPIRV/Compiler/IR/Decomposition.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "IRUtils/Blocks.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;
using namespace mlir::tospirv;

static LogicalResult lowerGenerate(tensor::GenerateOp op,
                                   PatternRewriter &rewriter) {
  Location loc = op.getLoc();
  Value init = tensor::EmptyOp::create(rewriter, loc, op.getType(),
                                       op.getDynamicExtents());
  Block &source = op.getBody().front();
  rewriter.replaceOp(
      op, buildMap(rewriter, loc, {}, init, [&](OpBuilder &body, ValueRange) {
        return cloneBlock(body, source,
                          buildLoopIndices(body, loc, source.getNumArguments()))
            .front();
      }));
  return success();
}

static LogicalResult lowerSplat(tensor::SplatOp op, PatternRewriter &rewriter) {
  Value init = tensor::EmptyOp::create(rewriter, op.getLoc(), op.getType(),
                                       op.getDynamicSizes());
  rewriter.replaceOpWithNewOp<linalg::FillOp>(op, op.getInput(), init);
  return success();
}

/// Replaces the insertion of one element with that of a slice, after asserting
/// that the indices are in bounds:
///
///   %r = tensor.insert %x into %t[%i]
///     =>
///   %slice = tensor.from_elements %x : tensor<f32>
///   %r = tensor.insert_slice %slice into %t[%i] [1] [1]
static LogicalResult lowerInsert(tensor::InsertOp op,
                                 PatternRewriter &rewriter) {
  ShapeResolver shapes;
  SizeBuilder sizes(rewriter, op, shapes);
  for (auto [dim, index, size] :
       llvm::enumerate(op.getIndices(), sizes.getSizes(op.getDest())))
    sizes.require(sizes.compare(arith::CmpIPredicate::ult, index, size),
                  getOutOfBoundsProblem(dim));
  Value scalar = op.getScalar();
  Value slice = tensor::FromElementsOp::create(
      rewriter, op.getLoc(), RankedTensorType::get({}, scalar.getType()),
      scalar);
  SmallVector<OpFoldResult> ones(op.getIndices().size(),
                                 rewriter.getIndexAttr(1));
  rewriter.replaceOpWithNewOp<tensor::InsertSliceOp>(
      op, slice, op.getDest(), getAsOpFoldResult(op.getIndices()), ones, ones);
  return success();
}

static LogicalResult lowerBitcast(tensor::BitcastOp op,
                                  PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<arith::BitcastOp>(op, op.getType(),
                                                op.getSource());
  return success();
}

/// Replaces `tensor.reshape`, whose sizes are in a tensor, with
/// `tospirv.reshape`, which has them as operands.
static LogicalResult lowerReshape(tensor::ReshapeOp op,
                                  PatternRewriter &rewriter) {
  Location loc = op.getLoc();
  IndexArithmetic math(rewriter, loc);
  auto type = cast<RankedTensorType>(op.getType());
  SmallVector<Value> sizes = readSizes(rewriter, loc, type, op.getShape());
  buildReshapeCheck(
      rewriter, op,
      math.get(tensor::getMixedSizes(rewriter, loc, op.getSource())), sizes);
  rewriter.replaceOpWithNewOp<ReshapeOp>(op, type, op.getSource(), sizes);
  return success();
}

/// A gather moves slices from a tensor of `rank` dimensions to a batch of
/// slices. Given the position `loops` of an element in the batch, returns its
/// position in that tensor. The indices in `indirectDims` are read from
/// `coordinates`, and the others come from `loops`. `keepsUnitDims` says
/// whether a slice has a dimension of size 1 for each of `indirectDims`.
static SmallVector<Value> buildIndirectIndices(OpBuilder &builder, Location loc,
                                               Value coordinates,
                                               ArrayRef<int64_t> indirectDims,
                                               int64_t rank, ValueRange loops,
                                               bool keepsUnitDims) {
  int64_t batchRank = cast<ShapedType>(coordinates.getType()).getRank() - 1;
  SmallVector<Value> indices;
  int64_t next = batchRank;
  for (int64_t dim : llvm::seq(rank)) {
    const int64_t *found = llvm::find(indirectDims, dim);
    if (found == indirectDims.end()) {
      indices.push_back(loops[next++]);
      continue;
    }
    next += keepsUnitDims ? 1 : 0;
    SmallVector<Value> at = loops.take_front(batchRank);
    at.push_back(
        IndexArithmetic(builder, loc).constant(found - indirectDims.begin()));
    indices.push_back(getValueOrCreateCastToIndexLike(
        builder, loc, builder.getIndexType(),
        tensor::ExtractOp::create(builder, loc, coordinates, at)));
  }
  return indices;
}

/// Replaces a gather with a generic whose body extracts each element.
static LogicalResult lowerGather(tensor::GatherOp op,
                                 PatternRewriter &rewriter) {
  Location loc = op.getLoc();
  IndexArithmetic math(rewriter, loc);
  RankedTensorType type = op.getResultType();
  ArrayRef<int64_t> gathered = op.getGatherDims();
  int64_t batchRank = op.getIndicesType().getRank() - 1;
  int64_t sourceRank = op.getSourceType().getRank();
  bool keepsUnitDims = type.getRank() == batchRank + sourceRank;

  SmallVector<Value> sizes =
      math.get(tensor::getMixedSizes(rewriter, loc, op.getIndices()));
  sizes.pop_back();
  for (int64_t dim : llvm::seq(sourceRank)) {
    if (!llvm::is_contained(gathered, dim))
      sizes.push_back(
          linalg::createOrFoldDimOp(rewriter, loc, op.getSource(), dim));
    else if (keepsUnitDims)
      sizes.push_back(math.constant(1));
  }

  auto element = [&](OpBuilder &body, ValueRange) -> Value {
    SmallVector<Value> indices = buildIndirectIndices(
        body, loc, op.getIndices(), gathered, sourceRank,
        buildLoopIndices(body, loc, type.getRank()), keepsUnitDims);
    return tensor::ExtractOp::create(body, loc, op.getSource(), indices);
  };
  rewriter.replaceOp(op,
                     buildMap(rewriter, loc, {},
                              buildEmpty(rewriter, loc, type, sizes), element));
  return success();
}

/// Replaces a scatter with ours. The op promises that its indices are unique.
static LogicalResult lowerScatter(tensor::ScatterOp op,
                                  PatternRewriter &rewriter) {
  Location loc = op.getLoc();
  ArrayRef<int64_t> dims = op.getScatterDims();
  int64_t batchRank = op.getIndicesType().getRank() - 1;
  RankedTensorType type = op.getSourceType();
  Value updates = op.getSource();
  // A slice may have a dimension of size 1 for each that is indexed.
  if (type.getRank() == batchRank + op.getDestType().getRank()) {
    ShapeResolver shapes;
    SmallVector<Value> sizes(shapes.getSizes(updates));
    for (int64_t dim : llvm::reverse(dims))
      sizes.erase(sizes.begin() + batchRank + dim);
    updates = ReshapeOp::create(rewriter, loc, getTensorType(sizes, updates),
                                updates, sizes);
  }
  SmallVector<Value> indices;
  for (int64_t column : llvm::seq(std::ssize(dims)))
    indices.push_back(
        extractCoordinate(rewriter, loc, op.getIndices(), column));
  rewriter.replaceOp(op, buildOverwrite(rewriter, loc, updates, op.getDest(),
                                        indices, dims, /*unique=*/true));
  return success();
}

namespace {
struct TensorDecomposition final : DecompositionInterface {
  using DecompositionInterface::DecompositionInterface;

  void
  populateDecompositionPatterns(RewritePatternSet &patterns) const override {
    patterns.add(lowerGenerate).add(lowerSplat).add(lowerInsert);
    patterns.add(lowerBitcast).add(lowerReshape);
    patterns.add(lowerGather).add(lowerScatter);
  }
};
} // namespace

void tospirv::registerTensorDecomposition(DialectRegistry &registry) {
  attachDecomposition<tensor::TensorDialect, TensorDecomposition>(registry);
}
