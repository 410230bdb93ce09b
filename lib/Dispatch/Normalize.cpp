//===- Normalize.cpp - Reduce tensor ops to a few kinds -------------------===//

#include "Dispatch/Passes.h"

#include "Dispatch/HostUtils.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_NORMALIZEPASS
#include "Dispatch/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

//===----------------------------------------------------------------------===//
// Buffers
//===----------------------------------------------------------------------===//

/// From here on `to_tensor` and `to_buffer` share storage, so those that came
/// with the program get a copy.
static void separateTensorsFromMemRefs(Operation *op) {
  IRRewriter rewriter(op);
  Location loc = op->getLoc();
  if (auto load = dyn_cast<bufferization::ToTensorOp>(op)) {
    rewriter.replaceOp(op, buildSnapshot(rewriter, loc, load.getBuffer()));
  } else if (auto store = dyn_cast<bufferization::ToBufferOp>(op)) {
    Value copy = buildWritableCopy(rewriter, loc, store.getTensor());
    rewriter.replaceOp(
        op, rewriter.createOrFold<memref::CastOp>(loc, store.getType(), copy));
  }
}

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

/// The runtime frees an array after its last use.
static LogicalResult eraseDealloc(memref::DeallocOp op,
                                  PatternRewriter &rewriter) {
  rewriter.eraseOp(op);
  return success();
}

static LogicalResult lowerCopy(memref::CopyOp op, PatternRewriter &rewriter) {
  buildCopy(rewriter, op.getLoc(), op.getSource(), op.getTarget());
  rewriter.eraseOp(op);
  return success();
}

/// Lifting unstructured control flow yields poison for values that a branch
/// does not define.
static LogicalResult lowerPoison(ub::PoisonOp op, PatternRewriter &rewriter) {
  Location loc = op.getLoc();
  if (isHostInteger(op.getType())) {
    rewriter.replaceOpWithNewOp<arith::ConstantOp>(
        op, rewriter.getZeroAttr(op.getType()));
    return success();
  }
  auto type = dyn_cast<RankedTensorType>(op.getType());
  if (!type)
    return failure();
  SmallVector<Value> sizes(type.getRank(),
                           IndexArithmetic(rewriter, loc).constant(0));
  rewriter.replaceOp(op, buildEmpty(rewriter, loc, type, sizes));
  return success();
}

//===----------------------------------------------------------------------===//
// Tensors
//===----------------------------------------------------------------------===//

static SmallVector<Value> buildLoopIndices(OpBuilder &builder, Location loc,
                                           int64_t rank) {
  return llvm::map_to_vector(llvm::seq(rank), [&](int64_t loop) -> Value {
    return linalg::IndexOp::create(builder, loc, loop);
  });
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
  Value count = math.product(
      math.get(tensor::getMixedSizes(rewriter, loc, op.getSource())));
  buildCheck(rewriter, loc,
             rewriter.createOrFold<arith::CmpIOp>(loc, arith::CmpIPredicate::eq,
                                                  count, math.product(sizes)),
             "tensor.reshape: the result has another number of elements than "
             "the source");
  rewriter.replaceOpWithNewOp<ReshapeOp>(op, type, op.getSource(), sizes);
  return success();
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
    SmallVector<Value> loops = buildLoopIndices(body, loc, type.getRank());
    SmallVector<Value> indices;
    int64_t next = batchRank;
    for (int64_t dim : llvm::seq(sourceRank)) {
      const int64_t *found = llvm::find(gathered, dim);
      if (found == gathered.end()) {
        indices.push_back(loops[next++]);
        continue;
      }
      next += keepsUnitDims ? 1 : 0;
      SmallVector<Value> at(ArrayRef(loops).take_front(batchRank));
      at.push_back(
          IndexArithmetic(body, loc).constant(found - gathered.begin()));
      indices.push_back(getValueOrCreateCastToIndexLike(
          body, loc, body.getIndexType(),
          tensor::ExtractOp::create(body, loc, op.getIndices(), at)));
    }
    return tensor::ExtractOp::create(body, loc, op.getSource(), indices);
  };
  rewriter.replaceOp(op,
                     buildMap(rewriter, loc, {},
                              buildEmpty(rewriter, loc, type, sizes), element));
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

static LogicalResult lowerPack(linalg::PackOp op, PatternRewriter &rewriter) {
  return linalg::lowerPack(rewriter, op, /*lowerPadLikeWithInsertSlice=*/false);
}

static LogicalResult lowerUnPack(linalg::UnPackOp op,
                                 PatternRewriter &rewriter) {
  return linalg::lowerUnPack(rewriter, op,
                             /*lowerUnpadLikeWithExtractSlice=*/false);
}

namespace {
/// Unlike upstream's pattern, this keeps a strategy that the user chose.
struct Generalize : OpInterfaceRewritePattern<linalg::LinalgOp> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(linalg::LinalgOp op,
                                PatternRewriter &rewriter) const override {
    Attribute strategy = op->getDiscardableAttr(StrategyAttr::attrName);
    FailureOr<linalg::GenericOp> generic = generalizeNamedOp(rewriter, op);
    if (succeeded(generic) && strategy)
      (*generic)->setDiscardableAttr(StrategyAttr::attrName, strategy);
    return generic;
  }
};
} // namespace

/// Iterations of a loop that share an output run in order, whatever the op
/// claims. Turns scalar inputs into captured values, too.
static void normalizeGeneric(linalg::GenericOp op) {
  SmallVector<Attribute> iterators;
  for (auto [loop, iterator] : llvm::enumerate(op.getIteratorTypesArray())) {
    AffineExpr index = getAffineDimExpr(loop, op.getContext());
    if (llvm::any_of(op.getDpsInitsMutable(), [&](OpOperand &init) {
          return !op.getMatchingIndexingMap(&init).getResultPosition(index);
        }))
      iterator = utils::IteratorType::reduction;
    iterators.push_back(
        linalg::IteratorTypeAttr::get(op.getContext(), iterator));
  }
  op.setIteratorTypesAttr(ArrayAttr::get(op.getContext(), iterators));

  for (OpOperand *input : op.getDpsInputOperands())
    if (op.isScalar(input))
      op.getMatchingBlockArgument(input).replaceAllUsesWith(input->get());
}

namespace {
struct NormalizePass : tospirv::impl::NormalizePassBase<NormalizePass> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    for (Operation *op : getHostOps(function))
      separateTensorsFromMemRefs(op);
    function.walk([](linalg::SoftmaxOp op) {
      if (op.hasPureBufferSemantics())
        restateOnTensors(op);
    });

    RewritePatternSet patterns(&getContext());
    patterns.add(lowerMaterialize).add(lowerAllocTensor).add(eraseDealloc);
    patterns.add(lowerCopy).add(lowerPoison).add(lowerGenerate).add(lowerSplat);
    patterns.add(lowerInsert).add(lowerBitcast).add(lowerReshape);
    patterns.add(lowerGather).add(lowerTensorForall).add(lowerSoftmax);
    patterns.add(lowerPack).add(lowerUnPack).add<Generalize>(&getContext());
    linalg::populateElementwiseToLinalgConversionPatterns(patterns);
    (void)applyPatternsGreedily(function, std::move(patterns));

    function.walk(normalizeGeneric);
    resolveDims(function);
  }
};
} // namespace
