//===- Linalg.cpp - Decompose Linalg's unstructured ops -------------------===//
//
// Most ops of Linalg are one nest of loops, and tospirv-normalize makes a
// generic of each. The others are decomposed into several ops here: softmax and
// the Winograd transforms as upstream does it, and pack and unpack in our own
// way, because upstream's lowerings refuse dynamic tile sizes.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/Input/Dialects/Decompositions.h"
#include "Compiler/Rewrites/Arrays.h"
#include "Compiler/Rewrites/Slices.h"
#include "ConvertToSPIRV/Compiler/Analysis/SizeBuilder.h"
#include "ConvertToSPIRV/Compiler/IR/Decomposition.h"
#include "ConvertToSPIRV/IndexArithmetic.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"

using namespace mlir;
using namespace mlir::tospirv;

using Predicate = arith::CmpIPredicate;

static LogicalResult lowerSoftmax(linalg::SoftmaxOp op,
                                  PatternRewriter &rewriter) {
  // A kernel holds no tensors. Placement makes loops of the op there.
  if (op->getParentOfType<gpu::LaunchOp>())
    return failure();
  // Upstream decomposes only the form on tensors. The new op is matched again.
  if (op.hasPureBufferSemantics()) {
    restateOnTensors(rewriter, op);
    return success();
  }
  FailureOr<SmallVector<Value>> results = op.decomposeOperation(rewriter);
  if (succeeded(results))
    rewriter.replaceOp(op, *results);
  return results;
}

namespace {
/// Relates the plain and the packed tensor of a pack or unpack. Between them
/// lies the *split* form: the plain tensor, padded to whole tiles, with each
/// tiled dimension cut in two. For tiles of 4 x 2:
///
///   plain 7x6  -pad->  8x6  -reshape->  2x4x3x2  -transpose->  2x3x4x2 packed
///
/// An unpack goes the other way, with a slice in place of the padding.
struct Packing {
  Packing(OpBuilder &builder, Location loc, Value packed,
          ArrayRef<int64_t> tiledDims, ArrayRef<int64_t> outerOrder);

  /// The packed dimension for each dimension of the split form.
  SmallVector<int64_t> permutation;
  /// The sizes of the split form, and of the plain tensor after padding.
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

/// Requires that `packed` has as many tiles as it takes to cover `plain`.
static void checkPack(SizeBuilder &sizes, Value plain, Value packed,
                      ArrayRef<int64_t> tiledDims, ArrayRef<int64_t> outerOrder,
                      bool mayPad) {
  SmallVector<Value> outer(sizes.getSizes(plain));
  ArrayRef<Value> counts = sizes.getSizes(packed);
  for (auto [dim, tile] :
       llvm::zip(tiledDims, counts.drop_front(outer.size()))) {
    sizes.require(sizes.compare(Predicate::sgt, tile, sizes.constant(0)),
                  "a tile size is not positive");
    if (!mayPad)
      sizes.require(sizes.isEmpty(sizes.rem(outer[dim], tile)),
                    "the tile does not divide dimension " + Twine(dim));
    outer[dim] = sizes.ceilDiv(outer[dim], tile);
  }
  if (!outerOrder.empty())
    applyPermutationToVector(outer, outerOrder);
  sizes.requireSameSizes(outer, counts.take_front(outer.size()),
                         "the packed and unpacked tile counts");
}

static LogicalResult lowerPack(linalg::PackOp op, PatternRewriter &rewriter) {
  Location loc = op.getLoc();
  IndexArithmetic math(rewriter, loc);
  ShapeResolver shapes;
  SizeBuilder checks(rewriter, op, shapes);
  checkPack(checks, op.getSource(), op.getDest(), op.getInnerDimsPos(),
            op.getOuterDimsPerm(), op.getPaddingValue() != nullptr);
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
  ShapeResolver shapes;
  SizeBuilder checks(rewriter, op, shapes);
  checkPack(checks, op.getDest(), op.getSource(), op.getInnerDimsPos(),
            op.getOuterDimsPerm(), /*mayPad=*/true);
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
  rewriter.replaceOp(op,
                     buildSlice(rewriter, loc,
                                cast<RankedTensorType>(op.getDest().getType()),
                                padded, zeros, sizes, ones));
  return success();
}

namespace {
struct LinalgDecomposition final : DecompositionInterface {
  using DecompositionInterface::DecompositionInterface;

  void
  populateDecompositionPatterns(RewritePatternSet &patterns) const override {
    patterns.add(lowerSoftmax).add(lowerPack).add(lowerUnPack);
    linalg::populateDecomposeWinogradOpsPatterns(patterns);
  }
};
} // namespace

void tospirv::registerLinalgDecomposition(DialectRegistry &registry) {
  attachDecomposition<linalg::LinalgDialect, LinalgDecomposition>(registry);
}
