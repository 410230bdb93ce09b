//===- RecognizeAttention.cpp - Make one op of attention ------------------===//
//
// Front ends write attention as a product, a softmax and another product. Those
// would be three kernels, with a score for each query and key stored between
// them. This pass makes them one `tospirv.attention`, which stores none.
//
// It also rebuilds each such op that the program has. That finds the keys which
// are repeated for a group of heads, and the masks that need not be stored.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Input/Passes.h"

#include "Compiler/IR/Builders.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/Input/Attention/Attention.h"
#include "Compiler/Input/Attention/Broadcasts.h"
#include "Compiler/Rewrites/DecomposeAttention.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_RECOGNIZEATTENTIONPASS
#include "Compiler/Input/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

static bool hasKernel(AttentionOp op) {
  return AttentionOp::isHeadSize(op.getKeySize()) &&
         AttentionOp::isHeadSize(op.getValueSize());
}

static LogicalResult checkAsWritten(Operation *candidate) {
  auto op = dyn_cast<AttentionOp>(candidate);
  if (op && (op.getBound() || op.getFewRows() || op.getParts()))
    return op.emitOpError("has 'bound', 'few_rows' or 'parts', which only the "
                          "compiler may set");
  if (op && op->hasAttr(StrategyAttr::kAttrName) && !hasKernel(op))
    return op.emitOpError("can have a strategy only if the last sizes of its "
                          "query and value are static, and from 1 to ")
           << AttentionOp::kMaxHeadSize;
  return success();
}

/// Calls `visit` on each op of the host. It also gets what the op computes, or
/// null unless that is attention.
static void forEachMatch(
    func::FuncOp function,
    function_ref<void(Operation *, Tracer &, const Attention *)> visit) {
  ShapeResolver shapes;
  SymbolicSizes sizes(shapes);
  for (Block &block : function) {
    sizes.walk(block, [&](Operation *op) {
      if (op->hasAttr(StrategyAttr::kAttrName))
        return;
      Tracer tracer(shapes, sizes);
      std::optional<Attention> attention = matchAttention(tracer, op);
      visit(op, tracer, attention ? &*attention : nullptr);
    });
  }
}

/// Restates the broadcasts in the operands of attention that the tracer cannot
/// see through.
static void restateBroadcasts(func::FuncOp function) {
  SetVector<tensor::ExtractOp> gathers;
  auto collect = [&](const Formula &formula) {
    for (const Formula::Node &node : formula.nodes)
      if (auto gather = node.term.getOp<tensor::ExtractOp>())
        gathers.insert(gather);
  };
  forEachMatch(function, [&](Operation *, Tracer &, const Attention *found) {
    if (!found)
      return;
    for (const Formula *operand : {&found->query, &found->key, &found->value})
      collect(*operand);
    llvm::for_each(found->scores, collect);
  });
  llvm::for_each(gathers, restateBroadcast);
}

static void rewrite(Operation *op, Tracer &tracer, const Attention *found) {
  OpBuilder builder(op);
  Value result = found ? buildAttention(builder, tracer, *found) : nullptr;
  if (auto own = dyn_cast<AttentionOp>(op); own && !result && !hasKernel(own))
    result = decomposeAttention(builder, own, tracer.getShapes());
  if (result)
    op->getResult(0).replaceAllUsesWith(result);
}

namespace {
struct RecognizeAttentionPass
    : tospirv::impl::RecognizeAttentionPassBase<RecognizeAttentionPass> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (!contains(function, llvm::IsaPred<AttentionOp, math::ExpOp>))
      return markAllAnalysesPreserved();
    if (failed(verifyEach(function, checkAsWritten)))
      return signalPassFailure();

    restateBroadcasts(function);
    forEachMatch(function, rewrite);
    eraseDeadOps(function);
  }
};
} // namespace
