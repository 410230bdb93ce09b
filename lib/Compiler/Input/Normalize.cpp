//===- Normalize.cpp - Reduce ops to a few kinds --------------------------===//
//
// MLIR has many ways to write the same computation, and each later stage would
// have to know them all. This pass restates a function with a few kinds of op,
// its *normal form*, which VerifyNormalForm.cpp defines. Above all, named
// Linalg ops and arithmetic on whole tensors become `linalg.generic`.
//
// Three other files hold parts of the pass:
//
// - TensorsOfMemRefs.cpp makes sure that no tensor changes with a memref.
// - NormalizeHost.cpp has the patterns for memrefs and the index dialect.
// - NormalizeTensors.cpp has those for `bufferization`.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Input/Passes.h"

#include "Compiler/Input/Normalize.h"
#include "Compiler/Rewrites/Arrays.h"
#include "Compiler/Rewrites/ResolveDims.h"
#include "IRUtils/Rewriting.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/IR/AsmState.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_NORMALIZEPASS
#include "Compiler/Input/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

namespace {
/// Replaces a named Linalg op with a generic. Unlike upstream's pattern, this
/// keeps the `tospirv.strategy` attribute, with which a user chooses how the op
/// is spread over the device.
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

/// Marks as a reduction each loop that does not index every output by itself.
/// Linalg lets a program call such a loop parallel, and the CPU then runs it in
/// order, but on a device its iterations would race:
///
///   outs map (i, j) -> (i), ["parallel", "parallel"]
///     => ["parallel", "reduction"]
///
/// Also makes the body use its scalar inputs directly, as captured values.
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

/// The folder of an `arith` op computes on a dense constant. For quantized
/// weights, it would put their unpacked or widened values in the bundle. No
/// folder reads a resource, so this makes one of a large constant whose
/// elements have at most a byte. The bytes are not copied.
static void hideFromFolders(arith::ConstantOp op) {
  // A smaller constant is more likely a table or a mask, and costs little.
  constexpr int64_t kMinElements = 1024;
  auto dense = dyn_cast<DenseIntOrFPElementsAttr>(op.getValue());
  if (dense && isa<TensorType>(op.getType()) && dense.size() >= kMinElements &&
      dense.getElementType().isIntOrFloat() &&
      dense.getElementType().getIntOrFloatBitWidth() <= 8 &&
      std::ssize(dense.getRawData()) == dense.size())
    op.setValueAttr(DenseResourceElementsAttr::get(
        dense.getType(), "tospirv.narrow",
        UnmanagedAsmResourceBlob::allocateInferAlign(dense.getRawData())));
}

namespace {
struct NormalizePass : tospirv::impl::NormalizePassBase<NormalizePass> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    function.walk(hideFromFolders);
    if (failed(separateTensorsFromMemRefs(function)))
      return signalPassFailure();
    // A scalar condition chooses one whole tensor, and the two may differ in
    // size. Upstream's elementwise pattern would select element by element.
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
