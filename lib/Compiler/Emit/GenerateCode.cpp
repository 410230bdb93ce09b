//===- GenerateCode.cpp - Apply a kernel's strategy -----------------------===//
//
// An invocation computes a tile of rows. It runs the kernel's reductions in
// order, for all its rows at once, and then stores whatever follows from them.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Emit/Passes.h"

#include "Compiler/Analysis/Reductions.h"
#include "Compiler/Emit/ElementEmitter.h"
#include "Compiler/Emit/Index.h"
#include "Compiler/Emit/Skeletons/CooperativeMatrices.h"
#include "Compiler/Emit/Skeletons/Distribution.h"
#include "Compiler/Emit/Skeletons/LoopNest.h"
#include "Compiler/Emit/Skeletons/Products.h"
#include "Compiler/Emit/Skeletons/Staging.h"
#include "Compiler/Emit/Skeletons/Workgroup.h"
#include "Compiler/Emit/WidenAccesses.h"
#include "Compiler/IR/Launches.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Strategy/CostModel.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/LoopInvariantCodeMotionUtils.h"

namespace mlir::tospirv {
#define GEN_PASS_DEF_GENERATECODEPASS
#include "Compiler/Emit/Passes.h.inc"
} // namespace mlir::tospirv

using namespace mlir;
using namespace mlir::tospirv;
using Placement = RowTracker::Placement;
using StoreOp = bufferization::MaterializeInDestinationOp;

namespace {
class KernelEmitter {
public:
  KernelEmitter(linalg::GenericOp root, StrategyAttr strategy,
                const TargetDescription &target);

  /// Appends a `gpu.launch` to the body that the root is in, and returns the
  /// subgroup size that it relies on, or 0.
  int64_t run();

private:
  /// A store that waits for its neighbours.
  struct PendingStore {
    Value element, memref;
    Index position;
  };
  using PendingStores = llvm::MapVector<Value, SmallVector<PendingStore, 1>>;

  Indices getIndices(const Placement &placement, size_t row,
                     ArrayRef<Index> withinRow);
  void shareLoads(const Row &row, Indices loops);
  void emitIterations(linalg::GenericOp op, const Placement &placement,
                      ArrayRef<Indices> iterations, Values &carried);
  void emitReduction(linalg::GenericOp op, const Placement &placement);
  void emitReshape(Operation *op, const Placement &placement);
  void addStores(StoreOp store, ArrayRef<Indices> withinRow, Value condition,
                 PendingStores &pending);
  void flush(const PendingStores &pending);
  void emitStores(ArrayRef<StoreOp> stores);

  linalg::GenericOp root;
  StrategyAttr strategy;
  const TargetDescription &target;
  Location loc;
  OpBuilder builder;
  IndexBuilder math;
  ElementEmitter elements;
  RowTracker tracker;
  Placement rootPlacement;
  Distribution distribution;

  std::optional<Workgroup> workgroup;
  std::optional<LoopNest> loopNest;
  std::optional<Staging> staging;
  /// This invocation's number among those that share its rows.
  Index reducer;
  SmallVector<Row, 0> rows;
  /// The coordinates of each row, for each op that numbers rows.
  DenseMap<Operation *, SmallVector<Indices, 0>> coordinates;
};
} // namespace

KernelEmitter::KernelEmitter(linalg::GenericOp root, StrategyAttr strategy,
                             const TargetDescription &target)
    : root(root), strategy(strategy), target(target), loc(root.getLoc()),
      builder(root->getBlock()->getTerminator()), math(builder, loc),
      elements(builder, loc, math), tracker(root),
      rootPlacement(RowTracker::placeRoot(root)),
      distribution(math, strategy, rootPlacement.positions,
                   elements.getLoopSizes(root)) {}

/// Returns those of `all` that do not select the row.
template <typename T>
static SmallVector<T, 4> getWithinRow(ArrayRef<T> all,
                                      const Placement &placement) {
  SmallVector<T, 4> result;
  for (auto [position, entry] : llvm::enumerate(all))
    if (!llvm::is_contained(placement.positions, position))
      result.push_back(entry);
  return result;
}

/// Interleaves the coordinates of a row with indices within it.
Indices KernelEmitter::getIndices(const Placement &placement, size_t row,
                                  ArrayRef<Index> withinRow) {
  ArrayRef<unsigned> positions = placement.positions;
  Indices indices(positions.size() + withinRow.size());
  for (auto [position, index] : llvm::enumerate(indices)) {
    const unsigned *found = llvm::find(positions, position);
    index =
        found == positions.end()
            ? withinRow.consume_front()
            : coordinates[placement.numbering][row][found - positions.begin()];
  }
  return indices;
}

/// Gets the inputs of one iteration of the root that all invocations have in
/// common from the lane that loads them.
void KernelEmitter::shareLoads(const Row &row, Indices loops) {
  int64_t loop = *strategy.getSharedLoop();
  unsigned position = llvm::find(rootPlacement.positions, loop) -
                      rootPlacement.positions.begin();
  int64_t offset = row.offsets[position];
  int64_t source = offset % workgroup->getSubgroupSize();
  Indices ofThisLane = loops;
  ofThisLane[loop] =
      distribution.getIndex(position, workgroup->getLane() + (offset - source));

  for (OpOperand *input : root.getDpsInputOperands()) {
    AffineMap map = root.getMatchingIndexingMap(input);
    bool isUniform = llvm::none_of(strategy.getAxes(), [&](AxisAttr axis) {
      return llvm::any_of(axis.getLoops(), [&](int64_t spread) {
        return map.isFunctionOfDim(spread);
      });
    });
    if (!isUniform || !map.isFunctionOfDim(loop) ||
        !workgroup->canShuffle(getElementTypeOrSelf(input->get())))
      continue;
    Indices wanted = math.apply(map, loops);
    if (elements.isBound(input->get(), wanted))
      continue;
    Value loaded = elements.emit(input->get(), math.apply(map, ofThisLane));
    elements.bind(input->get(), wanted, workgroup->broadcast(loaded, source));
  }
}

/// Updates the accumulators of every row for a stretch of iterations.
void KernelEmitter::emitIterations(linalg::GenericOp op,
                                   const Placement &placement,
                                   ArrayRef<Indices> iterations,
                                   Values &carried) {
  bool hasDots = usesDotProducts(op, target);
  size_t count = op->getNumResults();
  for (size_t row : llvm::seq(rows.size())) {
    auto own = MutableArrayRef(carried).slice(row * count, count);
    size_t inDots =
        hasDots ? llvm::alignDown(iterations.size(), dotProductLength) : 0;
    std::array<Values, 2> factors;
    for (auto [number, iteration] : llvm::enumerate(iterations)) {
      Indices loops = getIndices(placement, row, iteration);
      if (op == root && strategy.getSharedLoop())
        shareLoads(rows[row], loops);
      if (number >= inDots) {
        llvm::copy(elements.emitIteration(op, loops, ArrayRef<Value>(own)),
                   own.begin());
        continue;
      }
      for (auto [bytes, input] : llvm::zip(factors, op->getOpOperands()))
        bytes.push_back(elements.emit(
            input.get(), math.apply(op.getMatchingIndexingMap(&input), loops)));
      if (factors[0].size() == dotProductLength) {
        own[0] = buildDotProduct(builder, loc, factors[0], factors[1], own[0]);
        factors = {};
      }
    }
  }
}

void KernelEmitter::emitReduction(linalg::GenericOp op,
                                  const Placement &placement) {
  Indices sizes = getWithinRow<Index>(elements.getLoopSizes(op), placement);
  auto getResultIndices = [&](size_t row, OpResult result) {
    return math.apply(op.getIndexingMapMatchingResult(result),
                      getIndices(placement, row, Indices(sizes.size())));
  };
  auto emitInit = [&](size_t row, OpResult result) {
    return elements.emit(op.getTiedOpOperand(result)->get(),
                         getResultIndices(row, result));
  };

  // Invocations that share a row must count its initial value only once.
  bool isStaged = op == root && staging;
  bool hasMatrices = isStaged && !strategy.getMatrix().empty();
  SmallVector<Combiner, 1> combiners;
  if (strategy.getReducers() > 1 || hasMatrices)
    combiners = *Combiner::match(op);
  fuseMultiplyAdds(op);
  Values accumulators;
  for (size_t row : llvm::seq(rows.size()))
    for (OpResult result : op->getResults())
      accumulators.push_back(
          combiners.empty() ? emitInit(row, result)
                            : combiners[result.getResultNumber()].buildIdentity(
                                  builder, loc));

  auto step = [&](ArrayRef<Indices> iterations, Values &carried) {
    emitIterations(op, placement, iterations, carried);
  };
  if (hasMatrices)
    accumulators = emitMatrixProduct(builder, loc, math, *workgroup, *staging,
                                     root, strategy, rows);
  else if (isStaged)
    staging->emitLoops(rows, accumulators, step);
  else
    loopNest->emit(sizes, accumulators, step);

  size_t count = op->getNumResults();
  for (auto [number, value] : llvm::enumerate(accumulators)) {
    size_t row = number / count;
    OpResult result = op->getOpResult(number % count);
    if (!combiners.empty()) {
      const Combiner &combiner = combiners[number % count];
      Value init = emitInit(row, result);
      value = combiner.build(
          builder, loc, init,
          workgroup->reduce(value, combiner, strategy.getReducers()));
    }
    elements.bind(result, getResultIndices(row, result), value);
  }
}

void KernelEmitter::emitReshape(Operation *op, const Placement &placement) {
  Value source = op->getOperand(0), result = op->getResult(0);
  SmallVector<Indices, 0> renumbered;
  for (size_t row : llvm::seq(rows.size())) {
    Indices indices = getIndices(*tracker.lookup(source), row, {});
    renumbered.push_back(math.reshape(indices, elements.getSizes(source),
                                      elements.getSizes(result)));
    elements.bind(result, renumbered.back(), elements.emit(source, indices));
  }
  coordinates[placement.numbering] = std::move(renumbered);
}

void KernelEmitter::addStores(StoreOp store, ArrayRef<Indices> withinRow,
                              Value condition, PendingStores &pending) {
  const Placement &placement = *tracker.lookup(store.getSource());
  for (auto [number, row] : llvm::enumerate(rows)) {
    for (const Indices &iteration : withinRow) {
      Indices indices = getIndices(placement, number, iteration);
      Value element = elements.emit(store.getSource(), indices);
      auto [memref, position] = elements.locate(store.getDest(), indices);
      pending[math.both(condition, row.isOwned)].push_back(
          {element, memref, position});
    }
  }
}

void KernelEmitter::flush(const PendingStores &pending) {
  for (const auto &[condition, stores] : pending) {
    emitIf(builder, loc, condition, {}, [&, &stores = stores] {
      for (const PendingStore &store : stores)
        memref::StoreOp::create(builder, loc, store.element, store.memref,
                                math.materialize(store.position));
      return Values();
    });
  }
}

/// Values are computed before any is stored, since an op may work in place.
void KernelEmitter::emitStores(ArrayRef<StoreOp> stores) {
  PendingStores perRow;
  for (StoreOp store : stores) {
    Indices sizes = getWithinRow<Index>(elements.getSizes(store.getSource()),
                                        *tracker.lookup(store.getSource()));
    if (llvm::all_of(sizes, [](const Index &size) { return size == 1; })) {
      addStores(store, Indices(sizes.size()), math.isBelow(reducer, 1), perRow);
      continue;
    }
    Values none;
    loopNest->emit(sizes, none, [&](ArrayRef<Indices> iterations, Values &) {
      PendingStores pending;
      addStores(store, iterations, /*condition=*/nullptr, pending);
      flush(pending);
    });
  }
  flush(perRow);
}

int64_t KernelEmitter::run() {
  // Asking for the sizes tells which values are not negative.
  SmallVector<Operation *> ops = llvm::to_vector(
      llvm::make_pointer_range(root->getBlock()->without_terminator()));
  for (Operation *op : ops)
    for (Value result : op->getResults())
      if (isa<ShapedType>(result.getType()))
        elements.getSizes(result);

  Index count = distribution.getWorkgroupCount();
  Index workgroupId = math.addVariable(
      buildLinearLaunch(builder, loc, math.materialize(count),
                        strategy.getWorkgroupSize(), target.limits),
      count);
  workgroup.emplace(builder, loc, math, strategy, target);
  const Index &invocation = workgroup->getInvocation();
  reducer = math.rem(invocation, strategy.getReducers());
  loopNest.emplace(builder, loc, math,
                   getWithinRow(strategy.getTile(), rootPlacement),
                   strategy.getReducers(), reducer);
  rows = distribution.getRows(workgroupId,
                              math.div(invocation, strategy.getReducers()));
  for (const Row &row : rows)
    coordinates[root].push_back(row.indices);
  if (strategy.getStaging() > 0)
    staging.emplace(builder, loc, math, elements, distribution, *workgroup,
                    root, strategy);

  SmallVector<StoreOp> stores;
  for (Operation *op : ops) {
    if (auto store = dyn_cast<StoreOp>(op)) {
      stores.push_back(store);
      continue;
    }
    std::optional<Placement> placement =
        op == root ? rootPlacement : tracker.place(op);
    if (!placement)
      continue;
    tracker.track(op, *placement);
    if (isReduction(op))
      emitReduction(cast<linalg::GenericOp>(op), *placement);
    else if (isTensorReshape(op))
      emitReshape(op, *placement);
  }
  // A root whose results nobody wants is here for its assertions.
  if (stores.empty() && !isReduction(root))
    for (const Row &row : rows)
      elements.emitIteration(root, row.indices);
  emitStores(stores);
  return workgroup->getSubgroupSize();
}

static void cleanUp(func::FuncOp body) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(body.front())))
    if (isa<StoreOp>(op) ||
        llvm::any_of(op.getResultTypes(), llvm::IsaPred<TensorType>))
      op.erase();
  body.walk([](LoopLikeOpInterface loop) { moveLoopInvariantCode(loop); });
  IRRewriter rewriter(body);
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, body);
}

namespace {
struct GenerateCodePass
    : tospirv::impl::GenerateCodePassBase<GenerateCodePass> {
  void runOnOperation() override {
    KernelOp kernel = getOperation();
    auto body = kernel.lookupSymbol<func::FuncOp>(KernelOp::bodyName);
    if (!body)
      return;
    for (auto root : body.getOps<linalg::GenericOp>()) {
      auto strategy = root->getAttrOfType<StrategyAttr>(StrategyAttr::attrName);
      if (!strategy)
        continue;
      TargetDescription target = getTarget(kernel);
      if (int64_t subgroupSize = KernelEmitter(root, strategy, target).run())
        kernel.setSubgroupSize(subgroupSize);
      cleanUp(body);
      widenAccesses(body, Machine::get(target));
      return;
    }
  }
};
} // namespace
