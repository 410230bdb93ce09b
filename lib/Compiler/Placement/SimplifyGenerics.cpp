//===- SimplifyGenerics.cpp - Clear the way for fusion --------------------===//
//
// Fusion follows the operands of generics. Front ends leave many that carry no
// data, or that only add a dimension of size 1, and each would keep apart ops
// that belong in one kernel, or cost an array. This pass removes them, mostly
// with patterns that it picks from upstream.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Placement/Passes.h"

#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Rewrites/Cleanup.h"
#include "Compiler/Rewrites/ResolveDims.h"
#include "IRUtils/Rewriting.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Transforms/CSE.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_SIMPLIFYGENERICSPASS
#include "Compiler/Placement/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// Whether `RemoveUnusedCycleInGenericOp` is safe on `op`. That pattern erases
/// the op that updates an unused accumulator, without asking whether it has
/// effects or other results.
static bool hasPlainUpdates(Operation *op) {
  return llvm::all_of(
      cast<linalg::GenericOp>(op).getRegionOutputArgs(), [](Value accumulator) {
        return llvm::all_of(accumulator.getUsers(), [](Operation *user) {
          return user->getNumResults() <= 1 && isMemoryEffectFree(user);
        });
      });
}

/// Returns the generics that may join the kernel of a root which is not a
/// generic. Such a root keeps its dimensions of size 1, and takes only
/// consumers that have the same indices as its result.
static DenseSet<Operation *> findConsumersOfCustomRoots(func::FuncOp function) {
  DenseSet<Operation *> consumers;
  auto isInCustomKernel = [&](Value value) {
    Operation *op = value.getDefiningOp();
    return op && (consumers.contains(op) ||
                  (needsOwnKernel(op) && !isa<linalg::GenericOp>(op)));
  };
  function.walk([&](linalg::GenericOp op) {
    if (op.getNumReductionLoops() == 0 &&
        llvm::any_of(op->getOperands(), isInCustomKernel))
      consumers.insert(op);
  });
  return consumers;
}

/// An index such as `2 * i + k` need not reach the end of its dimension. But if
/// `i` has one iteration and is dropped, `k` alone is left, which says that the
/// dimension has the size of that loop. Returns whether dropping `loop` may
/// lead to such a claim that is false.
static bool hidesSpareElements(linalg::GenericOp op, unsigned loop) {
  SmallVector<int64_t> ranges = op.getStaticLoopRanges();
  Builder builder(op);
  SmallVector<AffineExpr> remaining;
  for (auto [each, range] : llvm::enumerate(ranges))
    remaining.push_back(range == 1 ? builder.getAffineConstantExpr(0)
                                   : builder.getAffineDimExpr(each));
  for (OpOperand *input : op.getDpsInputOperands()) {
    AffineMap map = op.getMatchingIndexingMap(input);
    for (auto [index, size] :
         llvm::zip_equal(map.getResults(), op.getShape(input))) {
      auto left = dyn_cast<AffineDimExpr>(index.replaceDims(remaining));
      if (left && left != index && index.isFunctionOfDim(loop) &&
          (ShapedType::isDynamic(size) || size != ranges[left.getPosition()]))
        return true;
    }
  }
  return false;
}

/// Drops loops of one iteration, and unused operands and results. Front ends
/// broadcast through unit dimensions, and the reshapes that add and remove
/// those would separate ops that belong together.
static void dropUnitDims(func::FuncOp function) {
  linalg::ControlDropUnitDims options;
  options.controlFn = [kept = findConsumersOfCustomRoots(function)](
                          Operation *op) {
    // A strategy that the user chose refers to the loops as they are.
    auto generic = dyn_cast<linalg::GenericOp>(op);
    bool mayChange =
        generic && !op->hasAttr(StrategyAttr::kAttrName) && !kept.contains(op);
    auto loops =
        llvm::to_vector(llvm::seq(mayChange ? generic.getNumLoops() : 0));
    // Upstream drops only dimensions of static size 1. An output's dimension of
    // dynamic size would stay, with no loop left to cover it, so its loop is
    // kept.
    llvm::erase_if(loops, [&](unsigned loop) {
      if (hidesSpareElements(generic, loop))
        return true;
      SmallVector<std::pair<Value, unsigned>> dims;
      generic.mapIterationSpaceDimToAllOperandDims(loop, dims);
      return llvm::any_of(dims, [&](std::pair<Value, unsigned> dim) {
        return llvm::is_contained(generic.getDpsInits(), dim.first) &&
               cast<ShapedType>(dim.first.getType()).isDynamicDim(dim.second);
      });
    });
    return loops;
  };
  RewritePatternSet drop(function.getContext());
  linalg::populateFoldUnitExtentDimsPatterns(drop, options);
  rewriteGreedily(function, std::move(drop));

  RewritePatternSet cleanup(function.getContext());
  populateShapeCleanupPatterns(cleanup);
  takeUpstreamPatterns(
      cleanup,
      [&](RewritePatternSet &all) {
        linalg::populateFoldUnitExtentDimsCanonicalizationPatterns(all,
                                                                   options);
      },
      {"RankReducedExtractSliceOp", "RankReducedInsertSliceOp"});
  takeUpstreamPatterns(cleanup,
                       linalg::populateEraseUnusedOperandsAndResultsPatterns,
                       {"DeduplicateAndRemoveDeadOperandsAndResults"});
  takeUpstreamPatterns(cleanup,
                       linalg::populateEraseUnusedOperandsAndResultsPatterns,
                       {"RemoveUnusedCycleInGenericOp"}, hasPlainUpdates);
  rewriteGreedily(function, std::move(cleanup));
}

/// Replaces a reshape with an earlier tensor of its chain of reshapes that has
/// the same sizes, and a reshape of an empty tensor with an empty tensor. Types
/// do not show whether dynamic sizes are the same, but values do.
static void skipReshapes(func::FuncOp function) {
  ShapeResolver shapes;
  for (Operation *op : getHostOps(function)) {
    if (!isTensorReshape(op))
      continue;
    Value result = op->getResult(0), same = result, source = result;
    SmallVector<Value> sizes(shapes.getSizes(result));
    while (isTensorReshape(source.getDefiningOp())) {
      source = source.getDefiningOp()->getOperand(0);
      if (source.getType() == result.getType() &&
          getAsOpFoldResult(shapes.getSizes(source)) ==
              getAsOpFoldResult(sizes))
        same = source;
    }
    if (same == result && source.getDefiningOp<tensor::EmptyOp>()) {
      OpBuilder builder(op->getNextNode());
      same = buildEmpty(builder, op->getLoc(),
                        cast<RankedTensorType>(result.getType()), sizes);
    }
    if (same != result)
      result.replaceAllUsesWith(same);
  }
}

/// Replaces a splat tensor with a generic that yields its value. Fused into a
/// kernel, that needs no memory.
static void expandSplat(arith::ConstantOp op) {
  auto splat = dyn_cast<SplatElementsAttr>(op.getValue());
  auto type = dyn_cast<RankedTensorType>(op.getType());
  if (!splat || !type || !type.getElementType().isIntOrIndexOrFloat())
    return;
  IRRewriter rewriter(op);
  Location loc = op.getLoc();
  rewriter.replaceOp(
      op, buildMap(rewriter, loc, {}, buildEmpty(rewriter, loc, type, {}),
                   [&](OpBuilder &body, ValueRange) {
                     return arith::ConstantOp::create(
                         body, loc, splat.getSplatValue<TypedAttr>());
                   }));
}

/// Replaces each output whose elements `op` does not read with an empty tensor.
/// It gives only sizes, and must not keep its producer alive.
static void detachUnreadOutputs(linalg::GenericOp op) {
  if (op.getNumReductionLoops() > 0)
    return;
  OpBuilder builder(op);
  for (OpOperand &init : op.getDpsInitsMutable()) {
    Value tensor = init.get();
    if (!op.payloadUsesValueFromOperand(&init) &&
        !tensor.getDefiningOp<tensor::EmptyOp>())
      init.set(buildEmpty(builder, op.getLoc(),
                          cast<RankedTensorType>(tensor.getType()),
                          ShapeResolver().getSizes(tensor)));
  }
}

/// Gives an output to a generic that has none. One that is kept only for its
/// assertions loses its unused results in `dropUnitDims`, but kernels are
/// generated in terms of an output. The new one has no user, and is not stored.
static void restoreOutput(linalg::GenericOp op) {
  if (op.getNumResults() > 0)
    return;
  OpBuilder builder(op);
  Location loc = op.getLoc();
  SmallVector<Value> sizes = ShapeResolver().getLoopSizes(op);
  Value zero = buildZero(builder, loc, builder.getI32Type());
  Value init = buildEmpty(builder, loc, getTensorType(sizes, zero), sizes);
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  maps.push_back(builder.getMultiDimIdentityMap(sizes.size()));
  auto restored = linalg::GenericOp::create(
      builder, loc, init.getType(), op.getInputs(), init, maps,
      SmallVector(sizes.size(), utils::IteratorType::parallel));
  restored.getRegion().takeBody(op.getRegion());
  restored.getBody()->addArgument(zero.getType(), loc);
  restored.getBody()->getTerminator()->setOperands(zero);
  op.erase();
}

namespace {
struct SimplifyGenericsPass
    : tospirv::impl::SimplifyGenericsPassBase<SimplifyGenericsPass> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    dropUnitDims(function);
    function.walk(restoreOutput);
    resolveDims(function);
    // Upstream's patterns state sizes with affine ops.
    RewritePatternSet patterns(&getContext());
    populateAffineToStdConversionPatterns(patterns);
    rewriteGreedily(function, std::move(patterns));

    function.walk(expandSplat);
    function.walk(detachUnreadOutputs);
    IRRewriter rewriter(function);
    DominanceInfo dominance;
    eliminateCommonSubExpressions(rewriter, dominance, function);
    skipReshapes(function);
    eraseDeadOps(function);
  }
};
} // namespace
