//===- Cleanup.cpp - What we take of canonicalization ---------------------===//

#include "Compiler/Rewrites/Cleanup.h"

#include "Compiler/IR/Views.h"
#include "IRUtils/Blocks.h"
#include "IRUtils/Loops.h"
#include "IRUtils/RestrictedPatterns.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::tospirv;

//===----------------------------------------------------------------------===//
// Upstream's patterns, by name
//===----------------------------------------------------------------------===//

void tospirv::takeUpstreamPatterns(
    RewritePatternSet &patterns,
    function_ref<void(RewritePatternSet &)> populate, ArrayRef<StringRef> names,
    bool (*filter)(Operation *)) {
  RewritePatternSet all(patterns.getContext());
  populate(all);
  llvm::StringSet<> found;
  for (std::unique_ptr<RewritePattern> &pattern : all.getNativePatterns()) {
    StringRef name = pattern->getDebugName().split('<').first;
    name = name.substr(name.rfind(':') + 1);
    if (!llvm::is_contained(names, name))
      continue;
    found.insert(name);
    if (filter)
      addRestrictedPatterns(patterns, {all.getContext(), std::move(pattern)},
                            filter);
    else
      patterns.add(std::move(pattern));
  }
  assert(found.size() == names.size() && "upstream has renamed a pattern");
}

//===----------------------------------------------------------------------===//
// Shapes
//===----------------------------------------------------------------------===//

namespace {
/// The offsets, sizes and strides of a slice, with constants as attributes.
struct StaticSlice {
  SmallVector<OpFoldResult> offsets, sizes, strides;
  /// The sizes of the dimensions that the slice does not drop.
  SmallVector<int64_t> shape;
};
} // namespace

/// Returns the slice that `op` takes of `whole`, with its constant operands as
/// attributes, or nothing if it has none:
///
///   tensor.extract_slice %t[%c0] [%c4] [1] : tensor<8xf32> to tensor<?xf32>
///     =>
///   tensor.extract_slice %t[0] [4] [1] : tensor<8xf32> to tensor<4xf32>
///
/// Upstream's patterns for this choose anew which dimensions of size 1 to drop,
/// and so may turn a column into a row. Here they stay those that `op` drops.
template <typename SliceOp>
static std::optional<StaticSlice> getStaticSlice(SliceOp op, ShapedType whole) {
  StaticSlice slice{
      op.getMixedOffsets(), op.getMixedSizes(), op.getMixedStrides(), {}};
  bool changed = succeeded(foldDynamicOffsetSizeList(slice.offsets));
  changed |= succeeded(foldDynamicOffsetSizeList(slice.sizes));
  changed |= succeeded(foldDynamicStrideList(slice.strides));
  // A slice that is out of bounds is an error only if it runs. With static
  // operands it would not even verify, so it keeps its dynamic ones.
  if (!changed || !verifyInBoundsSlice(whole.getShape(), slice.offsets,
                                       slice.sizes, slice.strides)
                       .isValid)
    return std::nullopt;
  llvm::SmallBitVector dropped = op.getDroppedDims();
  for (auto [dim, size] : llvm::enumerate(slice.sizes))
    if (!dropped[dim])
      slice.shape.push_back(isa<Value>(size) ? ShapedType::kDynamic
                                             : *getConstantIntValue(size));
  return slice;
}

static LogicalResult makeExtractionStatic(tensor::ExtractSliceOp op,
                                          PatternRewriter &rewriter) {
  std::optional<StaticSlice> slice = getStaticSlice(op, op.getSourceType());
  if (!slice)
    return failure();
  rewriter.replaceOpWithNewOp<tensor::CastOp>(
      op, op.getType(),
      tensor::ExtractSliceOp::create(
          rewriter, op.getLoc(), op.getType().clone(slice->shape),
          op.getSource(), slice->offsets, slice->sizes, slice->strides));
  return success();
}

static LogicalResult makeInsertionStatic(tensor::InsertSliceOp op,
                                         PatternRewriter &rewriter) {
  std::optional<StaticSlice> slice = getStaticSlice(op, op.getDestType());
  if (!slice)
    return failure();
  Value source = tensor::CastOp::create(rewriter, op.getLoc(),
                                        op.getSourceType().clone(slice->shape),
                                        op.getSource());
  rewriter.replaceOpWithNewOp<tensor::InsertSliceOp>(
      op, source, op.getDest(), slice->offsets, slice->sizes, slice->strides);
  return success();
}

static LogicalResult makeSubViewStatic(memref::SubViewOp op,
                                       PatternRewriter &rewriter) {
  // Which dimensions a subview drops is inferred from its types, and new types
  // could change the answer. So only a subview that drops none is rewritten.
  if (op.getType().getRank() != op.getSourceType().getRank())
    return failure();
  std::optional<StaticSlice> slice = getStaticSlice(op, op.getSourceType());
  if (!slice)
    return failure();
  rewriter.replaceOpWithNewOp<memref::CastOp>(
      op, op.getType(),
      memref::SubViewOp::create(rewriter, op.getLoc(), op.getSource(),
                                slice->offsets, slice->sizes, slice->strides));
  return success();
}

/// Whether the reshape `op` has static shapes, and so has any reshape that
/// feeds it. Upstream's patterns that merge two reshapes guess which dimensions
/// belong together if sizes are dynamic.
static bool reshapesStatically(Operation *op) {
  auto isStatic = [](Value tensor) {
    return cast<ShapedType>(tensor.getType()).hasStaticShape();
  };
  Operation *before = op->getOperand(0).getDefiningOp();
  return isStatic(op->getResult(0)) && isStatic(op->getOperand(0)) &&
         (!isTensorReshape(before) || isStatic(before->getOperand(0)));
}

void tospirv::populateShapeCleanupPatterns(RewritePatternSet &patterns) {
  patterns.add(makeExtractionStatic).add(makeInsertionStatic);
  patterns.add(makeSubViewStatic);
  takeCanonicalizations<memref::AllocOp, memref::AllocaOp>(
      patterns, {"SimplifyAllocConst"});
  takeCanonicalizations<tensor::CastOp, tensor::CollapseShapeOp,
                        tensor::ConcatOp, tensor::EmptyOp,
                        tensor::ExpandShapeOp, tensor::ExtractOp,
                        tensor::ExtractSliceOp, tensor::PadOp>(
      patterns,
      {"ChainedTensorCast", "ConvertToStaticExpandShape",
       "ExtractFromTensorCast", "ExtractSliceOpCastFolder",
       "FoldCollapseOfCastOp", "FoldEmptyTensorWithCastOp",
       "FoldSourceTensorCast", "FoldStaticPadding", "FoldStaticZeroPadding",
       "InferConcatResultType", "ReplaceEmptyTensorStaticShapeDims"});
  takeCanonicalizations<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(
      patterns,
      {"ComposeCollapseOfExpandOp", "ComposeExpandOfCollapseOp",
       "ComposeReassociativeReshapeOps"},
      reshapesStatically);
  takeUpstreamPatterns(
      patterns,
      [](RewritePatternSet &all) {
        for (StringRef name : {"linalg", "tensor"})
          all.getContext()->getLoadedDialect(name)->getCanonicalizationPatterns(
              all);
      },
      {"FoldTensorCastConsumerOp", "FoldTensorCastProducerOp",
       "InferStaticShapeOfOperands"});
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

/// Removes a loop that never runs, and inlines one that runs once. Upstream's
/// pattern relies on a trip count that can be wrong: see `countTrips`.
static LogicalResult removeShortLoop(scf::ForOp op, PatternRewriter &rewriter) {
  std::optional<uint64_t> trips = countTrips(op);
  if (!trips || *trips > 1)
    return failure();
  SmallVector<Value> values = op.getInitArgs();
  if (*trips == 1) {
    values.insert(values.begin(), op.getLowerBound());
    values = inlineBlock(rewriter, *op.getBody(), values);
  }
  rewriter.replaceOp(op, values);
  return success();
}

static LogicalResult eraseTrueAssertion(cf::AssertOp op,
                                        PatternRewriter &rewriter) {
  if (!matchPattern(op.getArg(), m_One()))
    return failure();
  rewriter.eraseOp(op);
  return success();
}

void tospirv::populateControlFlowCleanupPatterns(RewritePatternSet &patterns) {
  patterns.add(removeShortLoop).add(eraseTrueAssertion);
  takeCanonicalizations<scf::ExecuteRegionOp, scf::ForOp, scf::IfOp,
                        scf::IndexSwitchOp, scf::WhileOp>(
      patterns, {"ConvertTrivialIfToSelect", "FoldConstantCase",
                 "MakeRegionBranchOpSuccessorInputsDead",
                 "RemoveDeadRegionBranchOpSuccessorInputs",
                 "RemoveStaticCondition", "SingleBlockExecuteInliner"});
}
