//===- TMTensor.cpp - Decompose torch-mlir's tm_tensor ops ----------------===//
//
// Each op becomes the public op of the same purpose. torch-mlir defines an op
// by the serial loops that it lowers to, while ours take promises, such as that
// a region is associative. So a pattern promises only what it can see to hold.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Analysis/Combiner.h"
#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/AttentionOps.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/IR/ScanOps.h"
#include "Compiler/IR/ScatterOps.h"
#include "Compiler/IR/SortOps.h"
#include "Compiler/Input/Dialects/Coordinates.h"
#include "Compiler/Input/Dialects/Decompositions.h"
#include "Compiler/Input/Dialects/TMTensorOps.h"
#include "Compiler/Rewrites/Slices.h"
#include "ConvertToSPIRV/Compiler/Analysis/SizeBuilder.h"
#include "ConvertToSPIRV/Compiler/IR/Decomposition.h"
#include "IRUtils/Blocks.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;
using namespace mlir::tospirv;

static RankedTensorType getType(Value tensor) {
  return cast<RankedTensorType>(tensor.getType());
}

/// Gives the one region of `op` a block, which takes an element of each of
/// `tensors` and then another of each, and yields what `build` returns.
static void buildRegion(OpBuilder &builder, Operation *op, ValueRange tensors,
                        function_ref<Value(ValueRange, ValueRange)> build) {
  OpBuilder::InsertionGuard guard(builder);
  Block *block = builder.createBlock(&op->getRegion(0));
  for (Value tensor : llvm::concat<Value>(tensors, tensors))
    block->addArgument(getElementTypeOrSelf(tensor), op->getLoc());
  ValueRange arguments = block->getArguments();
  YieldOp::create(builder, op->getLoc(),
                  build(arguments.take_front(tensors.size()),
                        arguments.take_back(tensors.size())));
}

/// Replaces `op` with `results`, whose types may state other sizes than its
/// own.
static LogicalResult replaceWithCasts(PatternRewriter &rewriter, Operation *op,
                                      SmallVector<Value> results) {
  for (auto [result, type] : llvm::zip_equal(results, op->getResultTypes()))
    if (result.getType() != type)
      result = tensor::CastOp::create(rewriter, op->getLoc(), type, result);
  rewriter.replaceOp(op, results);
  return success();
}

/// Returns the op that makes what `block` yields, if it is the only one there
/// and takes just the first two arguments, in either order.
static Operation *matchBinaryOp(Block &block) {
  Operation *op = &block.front();
  bool matches = llvm::hasSingleElement(block.without_terminator()) &&
                 block.back().getOperand(0).getDefiningOp() == op &&
                 op->getNumOperands() == 2 &&
                 llvm::is_contained(op->getOperands(), block.getArgument(0)) &&
                 llvm::is_contained(op->getOperands(), block.getArgument(1));
  return matches ? op : nullptr;
}

//===----------------------------------------------------------------------===//
// Scans
//===----------------------------------------------------------------------===//

/// Builds the last element of each row of `scanned`, or `initial` if the rows
/// are empty.
static Value buildLast(SizeBuilder &sizes, Value scanned, size_t dim,
                       Value initial) {
  Location loc = sizes.getLoc();
  SmallVector<OpFoldResult> counts = getAsOpFoldResult(sizes.getSizes(scanned));
  Value length = sizes.get(counts[dim]);
  if (isZeroInteger(length))
    return initial;
  OpFoldResult one = sizes.getBuilder().getIndexAttr(1);
  SmallVector<OpFoldResult> offsets(counts.size(),
                                    sizes.getBuilder().getIndexAttr(0));
  offsets[dim] = getAsOpFoldResult(sizes.sub(length, sizes.constant(1)));
  counts[dim] = one;
  SmallVector<OpFoldResult> kept = counts;
  kept.erase(kept.begin() + dim);
  auto type = getType(initial).clone(decomposeMixedValues(kept).first);
  auto slice = [&](OpBuilder &builder) {
    return builder.createOrFold<tensor::CastOp>(
        loc, initial.getType(),
        buildSlice(builder, loc, type, scanned, offsets, counts,
                   SmallVector<OpFoldResult>(counts.size(), one)));
  };
  if (getConstantIntValue(length))
    return slice(sizes.getBuilder());
  return scf::IfOp::create(
             sizes.getBuilder(), loc, sizes.isEmpty(length),
             [&](OpBuilder &builder, Location) {
               scf::YieldOp::create(builder, loc, initial);
             },
             [&](OpBuilder &builder, Location) {
               scf::YieldOp::create(builder, loc, slice(builder));
             })
      .getResult(0);
}

/// An inclusive scan ignores the contents of its 'outs', and an exclusive one
/// starts from the second, the *accumulator*. The second result has the last
/// element of each row of the first.
static LogicalResult lowerScan(tm_tensor::ScanOp op,
                               PatternRewriter &rewriter) {
  ShapeResolver shapes;
  SizeBuilder sizes(rewriter, op, shapes);
  Value input = op.getInputs()[0], accumulator = op.getOutputs()[1];
  size_t dim = op.getDimension();
  SmallVector<Value> rows(sizes.getSizes(input));
  sizes.requireSameSizes(rows, sizes.getSizes(op.getOutputs()[0]),
                         "the input and the result");
  rows.erase(rows.begin() + dim);
  sizes.requireSameSizes(rows, sizes.getSizes(accumulator),
                         "the rows and the accumulator");

  Block &merge = op.getRegion().front();
  Operation *only = matchBinaryOp(merge);
  // In another grouping, a sum may overflow where the program's does not.
  auto flagged =
      dyn_cast_if_present<arith::ArithIntegerOverflowFlagsInterface>(only);
  bool mayRegroup =
      only && Combiner::match(merge, merge.getArgument(0)) &&
      !(flagged && (flagged.hasNoSignedWrap() || flagged.hasNoUnsignedWrap()));
  bool isExclusive = !op.getInclusive();
  auto scan = ScanOp::create(rewriter, op.getLoc(), input.getType(), input,
                             op.getOutputs().take_back(isExclusive ? 1 : 0),
                             dim, isExclusive, /*reverse=*/false,
                             /*sequential=*/!mayRegroup);
  buildRegion(rewriter, scan, input, [&](ValueRange earlier, ValueRange later) {
    return cloneBlock(rewriter, merge, {earlier[0], later[0]}).front();
  });
  Value scanned = scan.getResult(0);
  if (!op.getResult(1).use_empty())
    accumulator = buildLast(sizes, scanned, dim, accumulator);
  return replaceWithCasts(rewriter, op, {scanned, accumulator});
}

//===----------------------------------------------------------------------===//
// Sorts
//===----------------------------------------------------------------------===//

/// Returns whether `predicate` holds for a lesser value before a greater, or
/// nothing if it is no order.
static std::optional<bool> isAscending(arith::CmpFPredicate predicate) {
  using enum arith::CmpFPredicate;
  if (llvm::is_contained({OLT, OLE, ULT, ULE}, predicate))
    return true;
  if (llvm::is_contained({OGT, OGE, UGT, UGE}, predicate))
    return false;
  return std::nullopt;
}

/// Builds whether the entry `lhs` goes before `rhs`. `comparator` takes their
/// elements in pairs.
///
/// torch-mlir writes one comparison of the first elements, which differs from
/// PyTorch's order in two ways. It gives NaN no place, while PyTorch has it
/// above all numbers. And it takes a boolean as signed, so that true is less.
static Value buildIsBefore(OpBuilder &builder, Block &comparator,
                           ValueRange lhs, ValueRange rhs) {
  Operation *only = matchBinaryOp(comparator);
  if (auto floats = dyn_cast_if_present<arith::CmpFOp>(only)) {
    if (std::optional<bool> ascends = isAscending(floats.getPredicate())) {
      Value low = lhs[0], high = rhs[0];
      if (*ascends != (floats.getLhs() == comparator.getArgument(0)))
        std::swap(low, high);
      Location loc = only->getLoc();
      Value isLess = arith::CmpFOp::create(
          builder, loc, arith::CmpFPredicate::OLT, low, high);
      Value isNaN = arith::CmpFOp::create(
          builder, loc, arith::CmpFPredicate::UNO, high, high);
      return arith::OrIOp::create(builder, loc, isLess, isNaN);
    }
  }
  SmallVector<Value> pairs;
  for (auto [left, right] : llvm::zip_equal(lhs, rhs))
    pairs.append({left, right});
  // Of two booleans, the signed order is the reverse of the unsigned one.
  auto integers = dyn_cast_if_present<arith::CmpIOp>(only);
  using enum arith::CmpIPredicate;
  if (integers && lhs[0].getType().isInteger(1) &&
      llvm::is_contained({slt, sle, sgt, sge}, integers.getPredicate()))
    std::swap(pairs[0], pairs[1]);
  return cloneBlock(builder, comparator, pairs).front();
}

static LogicalResult lowerSort(tm_tensor::SortOp op,
                               PatternRewriter &rewriter) {
  auto sort = SortOp::create(rewriter, op.getLoc(), op.getResultTypes(),
                             op.getOutputs(), op.getDimension());
  buildRegion(
      rewriter, sort, op.getOutputs(), [&](ValueRange lhs, ValueRange rhs) {
        return buildIsBefore(rewriter, op.getRegion().front(), lhs, rhs);
      });
  rewriter.replaceOp(op, sort);
  return success();
}

/// Builds a tensor of i32 like `values`, with each element's index in `dim`.
static Value buildIota(SizeBuilder &sizes, Value values, size_t dim) {
  OpBuilder &builder = sizes.getBuilder();
  Location loc = sizes.getLoc();
  Type i32 = builder.getI32Type();
  Value init = buildEmpty(builder, loc, getType(values).clone(i32),
                          sizes.getSizes(values));
  auto getIndex = [&](OpBuilder &body, ValueRange) {
    return buildIndexCast(body, i32, linalg::IndexOp::create(body, loc, dim));
  };
  return buildMap(builder, loc, {}, init, getIndex).getResult(0);
}

/// The 'outs' hold the best entries so far, which compete with those of the
/// 'ins'. Of two tied values, the one with the lower index wins.
static LogicalResult lowerTopK(tm_tensor::TopKOp op,
                               PatternRewriter &rewriter) {
  Location loc = op.getLoc();
  ShapeResolver shapes;
  SizeBuilder sizes(rewriter, op, shapes);
  size_t dim = op.getDimension();
  SmallVector<Value> entries = op.getInputs();
  if (entries.size() == 1)
    entries.push_back(buildIota(sizes, entries[0], dim));
  sizes.requireSameSizes(sizes.getSizes(op.getOutputs()[0]),
                         sizes.getSizes(op.getOutputs()[1]),
                         "the best values and their indices");
  for (auto [tensor, best] : llvm::zip_equal(entries, op.getOutputs()))
    tensor =
        tensor::ConcatOp::create(rewriter, loc, dim, ValueRange{best, tensor});
  RankedTensorType all = getType(entries[0]);
  auto shape = llvm::to_vector(all.getShape());
  shape[dim] = getType(op.getOutputs()[0]).getDimSize(dim);
  RankedTensorType best = all.clone(shape);
  Type i32 = rewriter.getI32Type();
  entries[1] =
      rewriter.createOrFold<tensor::CastOp>(loc, all.clone(i32), entries[1]);

  auto top =
      TopKOp::create(rewriter, loc, TypeRange{best, best.clone(i32)},
                     sizes.getSizes(op.getOutputs()[0])[dim], entries, dim);
  buildRegion(rewriter, top, entries, [&](ValueRange lhs, ValueRange rhs) {
    Block &comparator = op.getRegion().front();
    Value wins = buildIsBefore(rewriter, comparator, lhs[0], rhs[0]);
    Value loses = buildIsBefore(rewriter, comparator, rhs[0], lhs[0]);
    Value isTied = sizes.compare(arith::CmpIPredicate::eq, wins, loses);
    Value isEarlier = sizes.compare(arith::CmpIPredicate::slt, lhs[1], rhs[1]);
    return arith::SelectOp::create(rewriter, loc, isTied, isEarlier, wins);
  });
  return replaceWithCasts(rewriter, op, top.getResults());
}

//===----------------------------------------------------------------------===//
// Scatters
//===----------------------------------------------------------------------===//

// The first dimension of the updates numbers them. The others are a *window*,
// and correspond to the last dimensions of the original. An update's indices
// say where its window starts, in the dimensions of `dimension_map`; it starts
// at 0 in the others.
//
// `tospirv.scatter` takes each dimension either by an index or whole. So where
// a window is neither one element nor the whole dimension, it is *spread*: its
// elements count as updates of their own, each with its index.

namespace {
/// How the loops over the elements of the updates are arranged. The loop over
/// updates and those over spread windows come first, and make up the *batch*.
struct ScatterLoops {
  SmallVector<Value> sizes;
  size_t numInBatch = 0;
  /// The dimensions of the original that get indices.
  SmallVector<int64_t> dims;
  /// For each dimension of the original, the loop over its window, or else 0.
  SmallVector<AffineExpr> windows;
};
} // namespace

static ScatterLoops arrangeLoops(tm_tensor::ScatterOp op, SizeBuilder &sizes) {
  Value updates = op.getInputs()[0], original = op.getOutputs()[0];
  ArrayRef<Value> whole = sizes.getSizes(original);
  SmallVector<Value> window(whole.size() + 1 - getType(updates).getRank(),
                            sizes.constant(1));
  llvm::append_range(window, sizes.getSizes(updates).drop_front());

  ScatterLoops loops;
  loops.sizes = {sizes.getSizes(updates).front()};
  loops.windows.assign(whole.size(), getAffineConstantExpr(0, op.getContext()));
  auto addLoop = [&](int64_t dim) {
    loops.windows[dim] = getAffineDimExpr(loops.sizes.size(), op.getContext());
    loops.sizes.push_back(window[dim]);
  };
  SmallVector<int64_t> takenWhole;
  for (int64_t dim : llvm::seq(std::ssize(whole))) {
    std::optional<int64_t> own = getConstantIntValue(window[dim]);
    std::optional<int64_t> all = getConstantIntValue(whole[dim]);
    // A dynamic size is taken to be whole, which `tospirv.scatter` checks.
    if (!llvm::is_contained(op.getDimensionMap(), dim) &&
        (!own || !all || own == all)) {
      takenWhole.push_back(dim);
      continue;
    }
    loops.dims.push_back(dim);
    if (own != 1)
      addLoop(dim);
  }
  loops.numInBatch = loops.sizes.size();
  llvm::for_each(takenWhole, addLoop);
  return loops;
}

/// Builds a tensor of `sizes` from the elements of `source` at `indices`, which
/// are in terms of its own. `build` gives an element of `type` for each.
static Value buildRearranged(OpBuilder &builder, Location loc, Value source,
                             ArrayRef<AffineExpr> indices, ValueRange sizes,
                             Type type,
                             function_ref<Value(OpBuilder &, Value)> build) {
  Value init =
      buildEmpty(builder, loc, getTensorType(sizes, source).clone(type), sizes);
  linalg::GenericOp generic = buildMap(
      builder, loc, source, init, [&](OpBuilder &body, ValueRange elements) {
        return build(body, elements.front());
      });
  generic.setIndexingMapsAttr(builder.getAffineMapArrayAttr(
      {AffineMap::get(sizes.size(), 0, indices, builder.getContext()),
       builder.getMultiDimIdentityMap(sizes.size())}));
  return generic.getResult(0);
}

/// Builds the index in `dim` of the original for each element of the batch.
static Value buildIndices(OpBuilder &builder, tm_tensor::ScatterOp op,
                          const ScatterLoops &loops, int64_t dim) {
  Location loc = op.getLoc();
  ArrayRef<int64_t> map = op.getDimensionMap();
  bool isGiven = llvm::is_contained(map, dim);
  int64_t column = isGiven ? llvm::find(map, dim) - map.begin() : 0;
  auto loop = dyn_cast<AffineDimExpr>(loops.windows[dim]);
  Value indices = extractCoordinate(builder, loc, op.getInputs()[1], column);
  // With 64 bits, the sum of a start and an offset cannot wrap into bounds.
  Type type = loop ? builder.getI64Type() : getElementTypeOrSelf(indices);
  return buildRearranged(
      builder, loc, indices, builder.getAffineDimExpr(0),
      ArrayRef(loops.sizes).take_front(loops.numInBatch), type,
      [&](OpBuilder &body, Value start) -> Value {
        if (!loop)
          return isGiven ? start : buildZero(body, loc, type);
        Value offset = buildIndexCast(
            body, type, linalg::IndexOp::create(body, loc, loop.getPosition()));
        if (!isGiven)
          return offset;
        return arith::AddIOp::create(
            body, loc, offset,
            convertScalarToDtype(body, loc, start, type,
                                 /*isUnsignedCast=*/false));
      });
}

static LogicalResult lowerScatter(tm_tensor::ScatterOp op,
                                  PatternRewriter &rewriter) {
  ShapeResolver shapes;
  SizeBuilder sizes(rewriter, op, shapes);
  Value updates = op.getInputs()[0], original = op.getOutputs()[0];
  ScatterLoops loops = arrangeLoops(op, sizes);
  sizes.requireSameSizes(
      {loops.sizes.front(), sizes.constant(std::ssize(op.getDimensionMap()))},
      sizes.getSizes(op.getInputs()[1]), "the indices that it needs and has");

  SmallVector<AffineExpr> inUpdates = {rewriter.getAffineDimExpr(0)};
  llvm::append_range(
      inUpdates,
      ArrayRef(loops.windows).take_back(getType(updates).getRank() - 1));
  updates = buildRearranged(rewriter, op.getLoc(), updates, inUpdates,
                            loops.sizes, getElementTypeOrSelf(updates),
                            [](OpBuilder &, Value element) { return element; });
  SmallVector<Value> indices =
      llvm::map_to_vector(loops.dims, [&](int64_t dim) {
        return buildIndices(rewriter, op, loops, dim);
      });
  // torch-mlir claims unique indices for any `index_put` that overwrites, and
  // PyTorch's users do repeat them there. So that promise is not passed on.
  auto scatter =
      ScatterOp::create(rewriter, op.getLoc(), original.getType(), updates,
                        original, indices, loops.dims, /*unique=*/false);
  buildRegion(
      rewriter, scatter, original, [&](ValueRange old, ValueRange update) {
        return cloneBlock(rewriter, op.getRegion().front(), {update[0], old[0]})
            .front();
      });
  rewriter.replaceOp(op, scatter);
  return success();
}

//===----------------------------------------------------------------------===//
// Attention
//===----------------------------------------------------------------------===//

/// Builds the op's `scale` as an f32, or else one over the root of the size of
/// a query.
static Value buildScale(tm_tensor::AttentionOp op, SizeBuilder &sizes) {
  ImplicitLocOpBuilder builder(op.getLoc(), sizes.getBuilder());
  auto getConstant = [&](double value) -> Value {
    return arith::ConstantOp::create(
        builder, builder.getFloatAttr(builder.getF32Type(), value));
  };
  if (FloatAttr scale = op.getScaleAttr())
    return getConstant(scale.getValueAsDouble());
  Value size = sizes.getSizes(op.getInputs()[0]).back();
  if (std::optional<int64_t> known = getConstantIntValue(size))
    return getConstant(1 / std::sqrt(static_cast<double>(*known)));
  return math::RsqrtOp::create(
      builder, arith::SIToFPOp::create(
                   builder, builder.getF32Type(),
                   buildIndexCast(builder, builder.getI32Type(), size)));
}

/// The mask is added to the scaled products. A boolean one adds minus infinity
/// where it is false. A query whose keys are all masked gives 0.
static LogicalResult lowerAttention(tm_tensor::AttentionOp op,
                                    PatternRewriter &rewriter) {
  Location loc = op.getLoc();
  ShapeResolver shapes;
  SizeBuilder sizes(rewriter, op, shapes);
  Value scale = buildScale(op, sizes);
  ValueRange inputs = op.getInputs();
  auto buildScore = [&](OpBuilder &body, ValueRange arguments) -> Value {
    Value score = arith::MulFOp::create(
        body, loc, arguments[AttentionOp::kProduct], scale);
    if (arguments.size() == AttentionOp::kFirstMask)
      return score;
    Value mask = arguments.back();
    FloatType f32 = body.getF32Type();
    if (mask.getType().isInteger(1)) {
      Value hidden = arith::ConstantFloatOp::create(
          body, loc, f32,
          APFloat::getInf(f32.getFloatSemantics(), /*Negative=*/true));
      mask = arith::SelectOp::create(body, loc, mask, buildZero(body, loc, f32),
                                     hidden);
    }
    return arith::AddFOp::create(
        body, loc, score,
        convertScalarToDtype(body, loc, mask, f32, /*isUnsignedCast=*/false));
  };
  rewriter.replaceOpWithNewOp<AttentionOp>(
      op, op.getResultTypes().front(), inputs[0], inputs[1], inputs[2],
      inputs.drop_front(3), /*safe=*/true, buildScore);
  return success();
}

namespace {
struct TMTensorDecomposition final : DecompositionInterface {
  using DecompositionInterface::DecompositionInterface;

  void loadDependentDialects(MLIRContext *context) const override {
    context->loadDialect<ToSPIRVDialect>();
  }

  void
  populateDecompositionPatterns(RewritePatternSet &patterns) const override {
    patterns.add(lowerScan).add(lowerSort).add(lowerTopK);
    patterns.add(lowerScatter).add(lowerAttention);
  }
};
} // namespace

void tospirv::registerTMTensorDecomposition(DialectRegistry &registry) {
  registry.insert<tm_tensor::TMTensorDialect>();
  attachDecomposition<tm_tensor::TMTensorDialect, TMTensorDecomposition>(
      registry);
}
