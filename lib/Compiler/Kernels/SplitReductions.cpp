//===- SplitReductions.cpp - Reduce long loops in parts -------------------===//
//
// A reduction with few results and many iterations would leave most of the
// device idle. This pass splits those for which SplitPlans.h has a plan, by the
// rewrite of Splitter.h. For a GPU, it also restates each search (Searches.h)
// whose rows the lanes should share.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Kernels/Passes.h"

#include "Compiler/Analysis/Combiner.h"
#include "Compiler/Analysis/Reductions.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/HostOps.h"
#include "Compiler/Kernels/Searches.h"
#include "Compiler/Kernels/SplitPlans.h"
#include "Compiler/Kernels/Splitter.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_SPLITREDUCTIONSPASS
#include "Compiler/Kernels/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// Has `op` compute an input itself, if another op needs that input too. In a
/// softmax, both the sum and the quotient need the exponentials. Once the sum
/// is split they are in different kernels, and a third would have to store the
/// exponentials, which takes longer than computing them twice.
static linalg::GenericOp absorbSharedInput(linalg::GenericOp op) {
  if (op.getNumDpsInputs() != 1)
    return op;
  OpOperand *input = op.getDpsInputOperand(0);
  auto producer = input->get().getDefiningOp<linalg::GenericOp>();
  // With one input as large as its result, computing the producer again reads
  // no more than loading that result would.
  auto isLarge = [&](OpOperand *operand) {
    return producer.getRank(operand) >= producer.getNumLoops();
  };
  if (!producer || producer->getNumResults() != 1 || producer->hasOneUse() ||
      producer->getBlock() != op->getBlock() ||
      producer->hasAttr(StrategyAttr::kAttrName) ||
      producer.hasIndexSemantics() || op.hasIndexSemantics() ||
      producer.payloadUsesValueFromOperand(producer.getDpsInitOperand(0)) ||
      llvm::count_if(producer.getDpsInputOperands(), isLarge) != 1 ||
      !llvm::all_of(
          producer.getIndexingMapsArray(),
          [](AffineMap map) { return map.isProjectedPermutation(); }) ||
      !op.getMatchingIndexingMap(input).isPermutation() ||
      !isMemoryEffectFree(producer) || !linalg::areElementwiseOpsFusable(input))
    return op;
  // Upstream would keep the producer's result for its other users, so it gets a
  // copy that has none. That is erased as dead.
  IRRewriter rewriter(op);
  input->set(rewriter.clone(*producer)->getResult(0));
  FailureOr<linalg::ElementwiseOpFusionResult> fused =
      linalg::fuseElementwiseOps(rewriter, input);
  if (failed(fused))
    return op;
  rewriter.replaceOp(
      op, fused->fusedOp->getResults().take_back(op->getNumResults()));
  return cast<linalg::GenericOp>(fused->fusedOp);
}

static bool shouldUnorder(linalg::GenericOp op,
                          const TargetDescription &target) {
  return target.deviceKind == DeviceKind::GPU && hasRowInOneInput(op) &&
         shouldShareRows(op, target);
}

/// Splits `op` while that pays. `search` describes it if it is a search, which
/// has been restated.
static void split(linalg::GenericOp op, const std::optional<Search> &search,
                  const TargetDescription &target, bool maySplit = true) {
  std::optional<SplitPlan> plan =
      maySplit ? planSplit(op, target) : std::nullopt;
  if (!plan) {
    if (search && shouldUnorder(op, target))
      unorderSearch(op, *search);
    return;
  }
  if (target.deviceKind == DeviceKind::GPU && !search && isFollowedByPass(op))
    op = absorbSharedInput(op);
  // The loop that was split may have been too short. A GPU splits the longest.
  bool maySplitAgain = target.deviceKind == DeviceKind::CPU &&
                       countIterations(op, utils::IteratorType::reduction);
  linalg::GenericOp partial =
      splitReduction(op, plan->loop, plan->numParts, plan->granule);
  split(cast<linalg::GenericOp>(*partial->user_begin()), search, target,
        /*maySplit=*/false);
  split(partial, search, target, maySplitAgain);
}

static void prepare(linalg::GenericOp op, const TargetDescription &target) {
  if (Combiner::match(op))
    return split(op, /*search=*/std::nullopt, target);
  std::optional<Search> search = matchSearch(op);
  if (search && (planSplit(op, target) || shouldUnorder(op, target)))
    split(restateSearch(op, *search), search, target);
}

namespace {
struct SplitReductionsPass
    : tospirv::impl::SplitReductionsPassBase<SplitReductionsPass> {
  void runOnOperation() override {
    TargetDescription target = getTarget(getOperation());
    for (Operation *op : getHostOps(getOperation()))
      if (auto generic = dyn_cast<linalg::GenericOp>(op);
          isReduction(op) && !op->hasAttr(StrategyAttr::kAttrName) &&
          !llvm::is_contained(generic.getStaticLoopRanges(), 0))
        prepare(generic, target);
    eraseDeadOps(getOperation());
  }
};
} // namespace
