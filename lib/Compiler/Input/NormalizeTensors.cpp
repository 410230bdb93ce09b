//===- NormalizeTensors.cpp - Reduce tensor ops to a few kinds ------------===//

#include "Compiler/Input/Normalize.h"

#include "Compiler/IR/Builders.h"
#include "Compiler/IR/Checks.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Rewrites/Arrays.h"
#include "IRUtils/IndexArithmetic.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"

using namespace mlir;
using namespace mlir::tospirv;

//===----------------------------------------------------------------------===//
// Tensors
//===----------------------------------------------------------------------===//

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

static LogicalResult lowerGenerate(tensor::GenerateOp op,
                                   PatternRewriter &rewriter) {
  Location loc = op.getLoc();
  Value init = tensor::EmptyOp::create(rewriter, loc, op.getType(),
                                       op.getDynamicExtents());
  Block &source = op.getBody().front();
  rewriter.replaceOp(
      op, buildMap(rewriter, loc, {}, init, [&](OpBuilder &body, ValueRange) {
        IRMapping mapping;
        mapping.map(source.getArguments(),
                    buildLoopIndices(body, loc, source.getNumArguments()));
        for (Operation &inner : source.without_terminator())
          body.clone(inner, mapping);
        return mapping.lookupOrDefault(source.getTerminator()->getOperand(0));
      }));
  return success();
}

static LogicalResult lowerSplat(tensor::SplatOp op, PatternRewriter &rewriter) {
  Value init = tensor::EmptyOp::create(rewriter, op.getLoc(), op.getType(),
                                       op.getDynamicSizes());
  rewriter.replaceOpWithNewOp<linalg::FillOp>(op, op.getInput(), init);
  return success();
}

static LogicalResult lowerInsert(tensor::InsertOp op,
                                 PatternRewriter &rewriter) {
  Value scalar = op.getScalar();
  Value boxed = tensor::FromElementsOp::create(
      rewriter, op.getLoc(), RankedTensorType::get({}, scalar.getType()),
      scalar);
  SmallVector<OpFoldResult> ones(op.getIndices().size(),
                                 rewriter.getIndexAttr(1));
  rewriter.replaceOpWithNewOp<tensor::InsertSliceOp>(
      op, boxed, op.getDest(), getAsOpFoldResult(op.getIndices()), ones, ones);
  return success();
}

static LogicalResult lowerBitcast(tensor::BitcastOp op,
                                  PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<arith::BitcastOp>(op, op.getType(),
                                                op.getSource());
  return success();
}

static LogicalResult lowerReshape(tensor::ReshapeOp op,
                                  PatternRewriter &rewriter) {
  Location loc = op.getLoc();
  IndexArithmetic math(rewriter, loc);
  auto type = cast<RankedTensorType>(op.getType());
  SmallVector<Value> sizes;
  for (auto [dim, size] : llvm::enumerate(type.getShape())) {
    sizes.push_back(ShapedType::isStatic(size)
                        ? math.constant(size)
                        : getValueOrCreateCastToIndexLike(
                              rewriter, loc, rewriter.getIndexType(),
                              rewriter.createOrFold<tensor::ExtractOp>(
                                  loc, op.getShape(),
                                  math.constant(static_cast<int64_t>(dim)))));
  }
  buildReshapeCheck(
      rewriter, op,
      math.get(tensor::getMixedSizes(rewriter, loc, op.getSource())), sizes);
  rewriter.replaceOpWithNewOp<ReshapeOp>(op, type, op.getSource(), sizes);
  return success();
}

/// Returns where, in the whole tensor of a gather or scatter, the element at
/// `loops` of the slices is. `coordinates` has the indices in `indirectDims`.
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

/// The op promises that its indices are unique, so the stores are parallel.
static LogicalResult lowerScatter(tensor::ScatterOp op,
                                  PatternRewriter &rewriter) {
  Location loc = op.getLoc();
  IndexArithmetic math(rewriter, loc);
  ArrayRef<int64_t> scattered = op.getScatterDims();
  int64_t batchRank = op.getIndicesType().getRank() - 1;
  int64_t destRank = op.getDestType().getRank();
  int64_t rank = op.getSourceType().getRank();
  Value copy = buildWritableCopy(rewriter, loc, op.getDest());
  auto store = [&](OpBuilder &body, Location, ValueRange loops) {
    SmallVector<Value> indices = buildIndirectIndices(
        body, loc, op.getIndices(), scattered, destRank, loops,
        /*keepsUnitDims=*/rank == batchRank + destRank);
    memref::StoreOp::create(
        body, loc, tensor::ExtractOp::create(body, loc, op.getSource(), loops),
        copy, indices);
  };
  if (rank == 0) {
    store(rewriter, loc, {});
  } else {
    scf::ParallelOp::create(
        rewriter, loc, SmallVector<Value>(rank, math.constant(0)),
        math.get(tensor::getMixedSizes(rewriter, loc, op.getSource())),
        SmallVector<Value>(rank, math.constant(1)), store);
  }
  rewriter.replaceOp(op, buildTensorView(rewriter, loc, copy));
  return success();
}

/// Iterations that yield tensors are launched one after another.
static LogicalResult lowerTensorForall(scf::ForallOp op,
                                       PatternRewriter &rewriter) {
  if (op.getNumResults() == 0)
    return failure();
  auto buildBody = [&](OpBuilder &body, Location loc, ValueRange indices,
                       ValueRange carried) {
    IRMapping mapping;
    mapping.map(op.getInductionVars(), indices);
    mapping.map(op.getRegionIterArgs(), carried);
    for (Operation &inner : op.getBody()->without_terminator())
      body.clone(inner, mapping);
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

//===----------------------------------------------------------------------===//
// Linalg
//===----------------------------------------------------------------------===//

static LogicalResult lowerSoftmax(linalg::SoftmaxOp op,
                                  PatternRewriter &rewriter) {
  FailureOr<SmallVector<Value>> results = op.decomposeOperation(rewriter);
  if (succeeded(results))
    rewriter.replaceOp(op, *results);
  return results;
}

namespace {
/// Relates the two layouts of a pack or unpack. Between them is the *split*
/// form: the plain tensor, padded to whole tiles, with each tiled dimension cut
/// in two. Upstream's lowerings refuse dynamic tile sizes.
struct Packing {
  Packing(OpBuilder &builder, Location loc, Value packed,
          ArrayRef<int64_t> tiledDims, ArrayRef<int64_t> outerOrder);

  /// The packed dimension for each dimension of the split form.
  SmallVector<int64_t> permutation;
  SmallVector<Value> splitSizes, paddedSizes;
};
} // namespace

Packing::Packing(OpBuilder &builder, Location loc, Value packed,
                 ArrayRef<int64_t> tiledDims, ArrayRef<int64_t> outerOrder) {
  IndexArithmetic math(builder, loc);
  SmallVector<Value> sizes =
      math.get(tensor::getMixedSizes(builder, loc, packed));
  int64_t rank = std::ssize(sizes) - std::ssize(tiledDims);
  for (int64_t dim : llvm::seq(rank)) {
    size_t first = permutation.size();
    permutation.push_back(outerOrder.empty() ? dim
                                             : llvm::find(outerOrder, dim) -
                                                   outerOrder.begin());
    if (const int64_t *tile = llvm::find(tiledDims, dim);
        tile != tiledDims.end())
      permutation.push_back(rank + (tile - tiledDims.begin()));
    for (int64_t position : ArrayRef(permutation).drop_front(first))
      splitSizes.push_back(sizes[position]);
    paddedSizes.push_back(math.product(ArrayRef(splitSizes).drop_front(first)));
  }
}

static LogicalResult lowerPack(linalg::PackOp op, PatternRewriter &rewriter) {
  Location loc = op.getLoc();
  IndexArithmetic math(rewriter, loc);
  Packing packing(rewriter, loc, op.getDest(), op.getInnerDimsPos(),
                  op.getOuterDimsPerm());
  Value source = op.getSource();
  if (Value padding = op.getPaddingValue()) {
    SmallVector<OpFoldResult> high;
    for (auto [padded, size] : llvm::zip_equal(
             packing.paddedSizes, tensor::getMixedSizes(rewriter, loc, source)))
      high.push_back(getAsOpFoldResult(math.sub(padded, math.get(size))));
    SmallVector<OpFoldResult> low(high.size(), rewriter.getIndexAttr(0));
    source = tensor::PadOp::create(rewriter, loc, Type(), source, low, high,
                                   padding);
  }
  auto type = cast<ShapedType>(op.getDest().getType());
  Value split = ReshapeOp::create(
      rewriter, loc,
      type.clone(applyPermutation(type.getShape(), packing.permutation)),
      source, packing.splitSizes);
  rewriter.replaceOpWithNewOp<linalg::TransposeOp>(
      op, split, op.getDest(), invertPermutationVector(packing.permutation));
  return success();
}

static LogicalResult lowerUnPack(linalg::UnPackOp op,
                                 PatternRewriter &rewriter) {
  Location loc = op.getLoc();
  Packing packing(rewriter, loc, op.getSource(), op.getInnerDimsPos(),
                  op.getOuterDimsPerm());
  auto packed = cast<RankedTensorType>(op.getSource().getType());
  Value empty = buildEmpty(
      rewriter, loc,
      packed.clone(applyPermutation(packed.getShape(), packing.permutation)),
      packing.splitSizes);
  Value split = linalg::TransposeOp::create(rewriter, loc, op.getSource(),
                                            empty, packing.permutation)
                    ->getResult(0);
  Value padded = ReshapeOp::create(rewriter, loc,
                                   getTensorType(packing.paddedSizes, split),
                                   split, packing.paddedSizes);
  SmallVector<OpFoldResult> sizes =
      tensor::getMixedSizes(rewriter, loc, op.getDest());
  SmallVector<OpFoldResult> zeros(sizes.size(), rewriter.getIndexAttr(0));
  SmallVector<OpFoldResult> ones(sizes.size(), rewriter.getIndexAttr(1));
  rewriter.replaceOpWithNewOp<tensor::ExtractSliceOp>(
      op, cast<RankedTensorType>(op.getDest().getType()), padded, zeros, sizes,
      ones);
  return success();
}

void tospirv::populateNormalizeTensorPatterns(RewritePatternSet &patterns) {
  patterns.add(lowerMaterialize).add(lowerAllocTensor).add(lowerGenerate);
  patterns.add(lowerSplat).add(lowerInsert).add(lowerBitcast).add(lowerReshape);
  patterns.add(lowerGather).add(lowerScatter).add(lowerTensorForall);
  patterns.add(lowerSoftmax).add(lowerPack).add(lowerUnPack);
  linalg::populateDecomposeWinogradOpsPatterns(patterns);
}
