//===- SelectStrategy.cpp - Choose or check a strategy --------------------===//

#include "Codegen/Passes.h"

#include "Codegen/StrategySearch.h"
#include "Codegen/Workgroup.h"
#include "Dialect/Builders.h"
#include "Dialect/Reductions.h"
#include "Dialect/Shapes.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_SELECTSTRATEGYPASS
#include "Codegen/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;

/// The most iterations that a strategy may unroll into straight-line code.
static constexpr int64_t maxUnrolling = 16384;

/// Returns the generic whose loops the strategy is about: the first reduction,
/// or else what the kernel stores. Returns null for a kernel without tensors.
static linalg::GenericOp findRoot(func::FuncOp body) {
  linalg::GenericOp last;
  for (auto generic : body.getOps<linalg::GenericOp>()) {
    if (isReduction(generic))
      return generic;
    last = generic;
  }
  for (auto store : body.getOps<bufferization::MaterializeInDestinationOp>()) {
    Value source = store.getSource();
    if (auto generic = source.getDefiningOp<linalg::GenericOp>())
      return generic;
    OpBuilder builder(store);
    linalg::GenericOp copy =
        buildCopy(builder, source.getLoc(), source, source);
    store.getSourceMutable().set(copy.getResult(0));
    return copy;
  }
  return last;
}

static LogicalResult verifyStrategy(linalg::GenericOp root,
                                    StrategyAttr strategy,
                                    const TargetDescription &target) {
  auto refuse = [&] { return root.emitError("invalid strategy: "); };
  ArrayRef<int64_t> tile = strategy.getTile();
  if (tile.size() != root.getNumLoops())
    return refuse() << "'tile' needs an entry for each of the op's "
                    << root.getNumLoops() << " loops";
  int64_t unrolling = 1;
  for (int64_t size : tile)
    if (size < 1 || size > maxUnrolling || (unrolling *= size) > maxUnrolling)
      return refuse() << "'tile' must be positive, with a product of at most "
                      << maxUnrolling;

  SmallVector<unsigned> parallel;
  root.getParallelDims(parallel);
  auto take = [&](int64_t loop) {
    bool isFree = llvm::is_contained(parallel, loop);
    llvm::erase(parallel, loop);
    return isFree;
  };
  int64_t limit = std::min(target.limits.workgroupInvocations,
                           target.limits.workgroupSize[0]);
  int64_t size = 1;
  auto grow = [&](int64_t factor) {
    return factor >= 1 && factor <= limit && (size *= factor) <= limit;
  };
  bool fits = grow(strategy.getReducers());
  for (AxisAttr axis : strategy.getAxes()) {
    if (!llvm::all_of(axis.getLoops(), take))
      return refuse() << "axes take parallel loops, each at most once";
    fits = fits && grow(axis.getInvocations());
  }
  if (!fits)
    return refuse() << "a workgroup has 1 to " << limit
                    << " invocations on this target";

  if (strategy.getReducers() > 1 &&
      (!llvm::isPowerOf2_64(strategy.getReducers()) || !canShareRows(root)))
    return refuse() << "'reducers' must be a power of two, and the op a "
                       "reduction that may be reordered";
  if (std::optional<int64_t> loop = strategy.getSharedLoop()) {
    int64_t width = getShuffleWidth(target, size);
    if (width == 0)
      return refuse() << "'shared_loop' needs subgroup shuffles, and whole "
                         "subgroups of a fixed size";
    if (!take(*loop) || strategy.getReducers() > 1 ||
        tile[*loop] % width != 0 ||
        (ShapedType::isStatic(root.getStaticLoopRanges()[*loop]) &&
         root.getStaticLoopRanges()[*loop] < tile[*loop]))
      return refuse() << "'shared_loop' excludes 'reducers', and takes a "
                         "parallel loop on no axis, with a tile that it fills "
                         "and that is a multiple of "
                      << width;
  }
  return success();
}

namespace {
struct SelectStrategyPass
    : tospirv::impl::SelectStrategyPassBase<SelectStrategyPass> {
  using Base::Base;

  void runOnOperation() override {
    KernelOp kernel = getOperation();
    auto body = kernel.lookupSymbol<func::FuncOp>(KernelOp::bodyName);
    linalg::GenericOp root = body ? findRoot(body) : nullptr;
    if (!root)
      return;
    TargetDescription target = getTarget(kernel);
    auto strategy = root->getAttrOfType<StrategyAttr>(StrategyAttr::attrName);
    if (!strategy) {
      strategy =
          generic ? getGenericStrategy(root) : searchStrategy(root, target);
      root->setAttr(StrategyAttr::attrName, strategy);
    }
    if (failed(verifyStrategy(root, strategy, target)))
      signalPassFailure();
  }
};
} // namespace
