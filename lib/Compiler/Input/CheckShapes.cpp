//===- CheckShapes.cpp - Assert what ops assume of their sizes ------------===//
//
// An op on arrays (tensors or memrefs) of dynamic size makes assumptions: that
// the sizes of its operands agree, or that a slice is inside its source. On the
// CPU, a program that breaks one is undefined. Here the host asserts each
// before the op, so that kernels need no checks of their own:
//
//   %n = tensor.dim %a, 0
//   %m = tensor.dim %b, 0
//   cf.assert %n == %m, "arith.addf: the operands differ in dimension 0"
//   %sum = arith.addf %a, %b : tensor<?xf32>
//
// An op states its assumptions through `ArrayOpInterface`. Those of a Linalg op
// follow from its indexing maps, and those of an elementwise op from its trait.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Input/Passes.h"

#include "Compiler/Analysis/Shapes.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Rewrites/ResolveDims.h"
#include "Compiler/Rewrites/ViewChecks.h"
#include "ConvertToSPIRV/Compiler/Analysis/SizeBuilder.h"
#include "IRUtils/SubViews.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_CHECKSHAPESPASS
#include "Compiler/Input/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

using Predicate = arith::CmpIPredicate;

/// Returns the lowest or the highest value of `expr`, an index into an operand,
/// over loops whose sizes are `loops`. It takes each loop at its first or its
/// last iteration, by whether `expr` rises or falls with it. That is exact only
/// if `expr` is linear, so tospirv-guard-faults checks a map such as `i mod 4`
/// again at each access.
static Value buildExtreme(SizeBuilder &sizes, AffineExpr expr, ValueRange loops,
                          bool highest) {
  auto map = AffineMap::get(loops.size(), 0, expr);
  SmallVector<int64_t> origin(loops.size(), 0);
  SmallVector<Value> corner;
  for (auto [loop, size] : llvm::enumerate(loops)) {
    SmallVector<int64_t> step = origin;
    step[loop] = 1;
    bool falls = map.compose(step).front() < map.compose(origin).front();
    corner.push_back(falls == highest ? sizes.constant(0)
                                      : sizes.sub(size, sizes.constant(1)));
  }
  return affine::expandAffineExpr(sizes.getBuilder(), sizes.getLoc(), expr,
                                  corner, {});
}

/// Requires that each operand is as large as the loops that index it. A
/// dimension that one loop indexes must have that loop's size. One that is
/// indexed by an expression, as the image of a convolution is, must hold all
/// its values.
static void checkLinalg(SizeBuilder &sizes, linalg::LinalgOp linalgOp) {
  // The verifier has checked static sizes, but only at the first and the last
  // iteration. That is not enough for an expression such as `d0 - d1`.
  if (!linalgOp.hasDynamicShape() && linalgOp.hasOnlyProjectedPermutations())
    return;
  SmallVector<Value> loops = sizes.getResolver().getLoopSizes(linalgOp);
  if (llvm::is_contained(loops, Value()))
    return;
  for (OpOperand &operand : linalgOp->getOpOperands()) {
    AffineMap map = linalgOp.getMatchingIndexingMap(&operand);
    for (auto [dim, expr] : llvm::enumerate(map.getResults())) {
      Value size = sizes.getSizes(operand.get())[dim];
      std::string subject = llvm::formatv("dimension {0} of operand {1}", dim,
                                          operand.getOperandNumber());
      if (auto loop = dyn_cast<AffineDimExpr>(expr)) {
        sizes.require(
            sizes.compare(Predicate::eq, size, loops[loop.getPosition()]),
            subject + " contradicts the sizes of the other operands");
        continue;
      }
      for (bool highest : {false, true}) {
        Value index = buildExtreme(sizes, expr, loops, highest);
        sizes.require(sizes.either(sizes.isEmpty(loops),
                                   sizes.compare(Predicate::ult, index, size)),
                      subject +
                          " is too small for the elements that are accessed");
      }
    }
  }
}

static void checkElementwise(SizeBuilder &sizes, Operation *op) {
  // A select with a scalar condition takes one whole array, so the sizes of the
  // two need not agree.
  if (isa<arith::SelectOp>(op) && op->getOperand(0).getType().isInteger())
    return;
  checkSameSizes(sizes, op->getOperands());
}

/// Replaces the offset, sizes and strides that `op` extracts with the values
/// that the views before it give. Views that are built on its base buffer
/// become views of the underlying array, whose size is known: the base buffer
/// is 0-d, so it claims one element whether the array has many or none.
static void resolveMetadata(memref::ExtractStridedMetadataOp op) {
  Layout layout = ShapeResolver().getLayout(op.getSource());
  // In a kernel, a dense memref may also be a `memref.view` of bytes, or one
  // that a branch has chosen. It starts where its base buffer does.
  bool isDenseInKernel =
      op->getParentOfType<gpu::LaunchOp>() &&
      cast<MemRefType>(layout.base.getType()).getLayout().isIdentity();
  if (!isOwnStorage(layout.base) && !isDenseInKernel)
    return;
  op.getBaseBuffer().replaceUsesWithIf(layout.base, [](OpOperand &use) {
    return isa<memref::ReinterpretCastOp, memref::DeallocOp>(use.getOwner());
  });
  op.getOffset().replaceAllUsesWith(layout.offset);
  op.getSizes().replaceAllUsesWith(layout.sizes);
  op.getStrides().replaceAllUsesWith(layout.strides);
}

/// Later passes count on an op's hook to give the sizes of its results. This is
/// the first to call it, and so the one to report a hook that does not.
static LogicalResult verifyResultSizes(ArrayOpInterface op,
                                       SizeBuilder &sizes) {
  for (OpResult result : op->getResults()) {
    auto type = dyn_cast<RankedTensorType>(result.getType());
    if (!type || type.hasStaticShape())
      continue;
    SmallVector<Value> built = op.buildResultSizes(result, sizes);
    if (std::ssize(built) != type.getRank() ||
        !llvm::all_of(
            built, [](Value size) { return size && size.getType().isIndex(); }))
      return op.emitOpError("must build an index for each dimension of a ")
             << type;
  }
  return success();
}

namespace {
struct CheckShapesPass : tospirv::impl::CheckShapesPassBase<CheckShapesPass> {
  void runOnOperation() override {
    getOperation().walk([](memref::SubViewOp op) {
      PatternRewriter rewriter(op.getContext());
      rewriter.setInsertionPoint(op);
      (void)restateMisreadSubView(op, rewriter);
    });
    getOperation().walk(resolveMetadata);
    ShapeResolver shapes;
    for (Operation *op : getHostOps(getOperation())) {
      // The terminator of an `scf.forall` can hold nothing but insertions.
      Operation *parent = op->getParentOp();
      OpBuilder builder(isa<scf::InParallelOp>(parent) ? parent : op);
      SizeBuilder sizes(builder, op, shapes);
      if (auto array = dyn_cast<ArrayOpInterface>(op)) {
        if (failed(verifyResultSizes(array, sizes)))
          return signalPassFailure();
        array.buildSizeChecks(sizes);
      }
      if (auto linalgOp = dyn_cast<linalg::LinalgOp>(op))
        checkLinalg(sizes, linalgOp);
      if (op->hasTrait<OpTrait::Elementwise>())
        checkElementwise(sizes, op);
    }
    resolveDims(getOperation());
  }
};
} // namespace
