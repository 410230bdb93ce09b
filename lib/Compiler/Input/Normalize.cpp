//===- Normalize.cpp - Reduce ops to a few kinds --------------------------===//

#include "Compiler/Input/Passes.h"

#include "Compiler/Input/Normalize.h"
#include "Compiler/Rewrites/Arrays.h"
#include "Compiler/Rewrites/ResolveDims.h"
#include "IRUtils/Rewriting.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_NORMALIZEPASS
#include "Compiler/Input/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

namespace {
/// Unlike upstream's pattern, this keeps a strategy that the user chose.
struct Generalize : OpInterfaceRewritePattern<linalg::LinalgOp> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(linalg::LinalgOp op,
                                PatternRewriter &rewriter) const override {
    Attribute strategy = op->getDiscardableAttr(StrategyAttr::kAttrName);
    FailureOr<linalg::GenericOp> generic = generalizeNamedOp(rewriter, op);
    if (succeeded(generic) && strategy)
      (*generic)->setDiscardableAttr(StrategyAttr::kAttrName, strategy);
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
    if (failed(separateTensorsFromMemRefs(function)))
      return signalPassFailure();
    // Upstream's pattern would select element by element.
    function.walk([](arith::SelectOp op) {
      if (isa<TensorType>(op.getType()) &&
          op.getCondition().getType().isInteger())
        replaceWithBranch(op);
    });

    RewritePatternSet patterns(&getContext());
    populateNormalizeHostPatterns(patterns);
    populateNormalizeTensorPatterns(patterns);
    patterns.add<Generalize>(&getContext());
    linalg::populateElementwiseToLinalgConversionPatterns(patterns);
    rewriteGreedily(function, std::move(patterns));

    function.walk(normalizeGeneric);
    resolveDims(function);
  }
};
} // namespace
