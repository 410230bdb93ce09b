//===- Simplify.cpp - Clear the way for fusion ----------------------------===//

#include "Dispatch/Passes.h"

#include "Dispatch/HostUtils.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_SIMPLIFYPASS
#include "Dispatch/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// Front ends broadcast through unit dimensions, and the reshapes that add and
/// remove those would separate ops that belong together.
static void dropUnitDims(func::FuncOp function) {
  linalg::ControlDropUnitDims options;
  options.controlFn = [](Operation *op) {
    // A strategy that the user chose refers to the loops as they are.
    auto generic = dyn_cast<linalg::GenericOp>(op);
    bool mayChange = generic && !op->hasAttr(StrategyAttr::attrName);
    auto loops =
        llvm::to_vector(llvm::seq(mayChange ? generic.getNumLoops() : 0));
    // A dimension of dynamic size would stay, without a loop that covers it.
    llvm::erase_if(loops, [&](unsigned loop) {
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
  (void)applyPatternsGreedily(function, std::move(drop));

  RewritePatternSet cleanup(function.getContext());
  linalg::populateFoldUnitExtentDimsCanonicalizationPatterns(cleanup, options);
  linalg::populateEraseUnusedOperandsAndResultsPatterns(cleanup);
  (void)applyPatternsGreedily(function, std::move(cleanup));
}

/// A splat costs nothing inside a kernel, but memory as a constant.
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

/// An output that gives only sizes must not keep its producer alive.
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

/// A generic that is left for its assertions has lost its outputs, but
/// strategies are stated in terms of one. This one is never stored.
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
struct SimplifyPass : tospirv::impl::SimplifyPassBase<SimplifyPass> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    dropUnitDims(function);
    function.walk(restoreOutput);
    resolveDims(function);
    // Upstream's patterns state sizes with affine ops.
    RewritePatternSet patterns(&getContext());
    populateAffineToStdConversionPatterns(patterns);
    (void)applyPatternsGreedily(function, std::move(patterns));

    function.walk(expandSplat);
    function.walk(detachUnreadOutputs);
    IRRewriter rewriter(function);
    DominanceInfo dominance;
    eliminateCommonSubExpressions(rewriter, dominance, function);
    eraseDeadOps(function);
  }
};
} // namespace
