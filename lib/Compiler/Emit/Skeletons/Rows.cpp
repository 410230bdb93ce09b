//===- Rows.cpp - The skeleton of a Linalg kernel -------------------------===//

#include "Compiler/Emit/Skeletons/Rows.h"

#include "Compiler/Analysis/Combiner.h"
#include "Compiler/Analysis/Reductions.h"
#include "Compiler/Analysis/RowTracker.h"
#include "Compiler/Emit/Merger.h"
#include "Compiler/Emit/Skeletons/Distribution.h"
#include "Compiler/Emit/Skeletons/Epilogue.h"
#include "Compiler/Emit/Skeletons/LoopNest.h"
#include "Compiler/Emit/Skeletons/MultiplyAdds.h"
#include "Compiler/Emit/Skeletons/PendingStores.h"
#include "Compiler/Emit/Skeletons/Relay.h"
#include "Compiler/Emit/Skeletons/Runs.h"
#include "Compiler/Emit/Skeletons/StagedKernel.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Strategy/AccessCosts.h"
#include "Compiler/Strategy/RowLayout.h"
#include "ConvertToSPIRV/Compiler/Emit/ControlFlow.h"
#include "ConvertToSPIRV/Compiler/Emit/Index.h"
#include "ConvertToSPIRV/Compiler/Emit/Workgroup.h"
#include "ConvertToSPIRV/SCF/SCFToSPIRV.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tospirv;

using RowMap = RowTracker::RowMap;
using StoreOp = bufferization::MaterializeInDestinationOp;

namespace {
class RowEmitter {
public:
  RowEmitter(linalg::GenericOp root, StrategyAttr strategy,
             KernelBuilder &kernel);

  void run();

private:
  Indices getIndices(const RowMap &rowMap, size_t row,
                     ArrayRef<Index> withinRow);
  void shareLoads(const Row &row, Indices loops);
  void emitIterations(linalg::GenericOp op, const RowMap &rowMap,
                      ArrayRef<Indices> iterations, Values &carried);
  Runs::Locator getLocator();
  void keepLoopsRolled(Block *outside);
  void emitWithinRow(ArrayRef<Index> sizes, Values &carried, Runs::Body body);
  void emitRelayed(linalg::GenericOp op, const RowMap &rowMap,
                   ArrayRef<Index> sizes, Values &accumulators);
  void emitOwnShare(linalg::GenericOp op, const RowMap &rowMap,
                    ArrayRef<Index> sizes, Values &accumulators);
  void emitReduction(linalg::GenericOp op, const RowMap &rowMap);
  void mergeAccumulators(ArrayRef<Combiner> combiners, size_t count,
                         function_ref<Value(size_t, unsigned)> emitInit,
                         Values &accumulators);
  void emitReshape(Operation *op, const RowMap &rowMap);
  void addStores(StoreOp store, ArrayRef<Indices> withinRow, Value condition,
                 PendingStores &pending);
  void emitStores(ArrayRef<StoreOp> stores);
  void emitEpilogueLoop();

  linalg::GenericOp root;
  StrategyAttr strategy;
  const TargetDescription &target;
  Location loc;
  OpBuilder &builder;
  IndexBuilder &math;
  KernelBuilder &elements;
  RowTracker tracker;
  RowMap rootMap;
  Distribution distribution;

  Workgroup *workgroup = nullptr;
  std::optional<LoopNest> loopNest;
  std::optional<Runs> runs;
  std::optional<Merger> merger;
  /// This invocation's number among those that share its rows.
  Index reducer;
  /// How many passes over the rows `loopNest` has emitted.
  int64_t numPasses = 0;
  SmallVector<Row, 0> rows;
  /// The coordinates of each of `rows`. A reshape gives the same rows other
  /// coordinates, so there is an entry for the root and for each reshape.
  DenseMap<Operation *, SmallVector<Indices, 0>> coordinates;
};
} // namespace

RowEmitter::RowEmitter(linalg::GenericOp root, StrategyAttr strategy,
                       KernelBuilder &kernel)
    : root(root), strategy(strategy), target(kernel.getTarget()),
      loc(kernel.getLoc()), builder(kernel.getBuilder()),
      math(kernel.getIndexBuilder()), elements(kernel), tracker(root),
      rootMap(RowTracker::placeRoot(root)),
      distribution(math, strategy, rootMap.positions,
                   elements.getLoopSizes(root)) {}

/// Given an entry for each loop or dimension, returns those that run within a
/// row, and drops those that select the row.
template <typename T>
static SmallVector<T, 4> getWithinRow(ArrayRef<T> all, const RowMap &rowMap) {
  SmallVector<T, 4> result;
  for (auto [position, entry] : llvm::enumerate(all))
    if (!llvm::is_contained(rowMap.positions, position))
      result.push_back(entry);
  return result;
}

/// Interleaves the coordinates of a row with indices within it.
Indices RowEmitter::getIndices(const RowMap &rowMap, size_t row,
                               ArrayRef<Index> withinRow) {
  ArrayRef<unsigned> positions = rowMap.positions;
  Indices indices(positions.size() + withinRow.size());
  for (auto [position, index] : llvm::enumerate(indices)) {
    const unsigned *found = llvm::find(positions, position);
    index = found == positions.end()
                ? withinRow.consume_front()
                : coordinates[rowMap.numbering][row][found - positions.begin()];
  }
  return indices;
}

/// Implements `shared_loop`, for one iteration of the root. If all lanes need
/// the same elements of an input, each loads only a part. With 8 lanes,
///
///   a[i] = A[m0 + i, k]                for i in 0 .. 7
///
/// becomes
///
///   mine = A[m0 + lane, k]
///   a[i] = shuffle mine from lane i    for i in 0 .. 7
///
/// The shuffled values are bound as the input's elements, so that the root's
/// body finds them and loads nothing.
void RowEmitter::shareLoads(const Row &row, Indices loops) {
  int64_t loop = *strategy.getSharedLoop();
  unsigned position =
      llvm::find(rootMap.positions, loop) - rootMap.positions.begin();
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

/// Emits `iterations` of the reduction `op` as straight-line code. `carried`
/// has the accumulators, one row after another.
void RowEmitter::emitIterations(linalg::GenericOp op, const RowMap &rowMap,
                                ArrayRef<Indices> iterations, Values &carried) {
  bool hasDots = usesDotProducts(op, target);
  size_t count = op->getNumResults();
  for (size_t row : llvm::seq(rows.size())) {
    auto own = MutableArrayRef(carried).slice(row * count, count);
    size_t inDots =
        hasDots ? llvm::alignDown(iterations.size(), kDotProductLength) : 0;
    std::array<Values, 2> factors;
    for (auto [number, iteration] : llvm::enumerate(iterations)) {
      Indices loops = getIndices(rowMap, row, iteration);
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
      if (factors[0].size() == kDotProductLength) {
        own[0] = buildDotProduct(builder, loc, factors[0], factors[1], own[0]);
        factors = {};
      }
    }
  }
}

/// Returns how `runs` finds the address of the row, so that it can align them.
/// That serves all arrays that are shaped as the root's input. It is of no use
/// to a tile of several rows, whose addresses differ.
Runs::Locator RowEmitter::getLocator() {
  OpOperand *input = findRowInput(root);
  if (!input || rows.size() != 1)
    return nullptr;
  // The strides are multiplied out as those of an array are, so that equal
  // addresses are equal indices.
  Indices sizes = elements.getSizes(input->get()), strides(sizes.size(), 1);
  for (size_t dim = sizes.size() - 1; dim > 0; --dim)
    strides[dim - 1] = math.mul(strides[dim], sizes[dim]);
  return [this, strides,
          map = root.getMatchingIndexingMap(input)](ArrayRef<Index> withinRow) {
    return math.getAddress(
        0, math.apply(map, getIndices(rootMap, 0, withinRow)), strides);
  };
}

/// Asks the driver not to unroll the loops from `outside` to where the builder
/// is. A GPU's driver would unroll those with few iterations, move all their
/// loads to the front, and keep the values for later passes over the row. That
/// can take far more registers than there are.
void RowEmitter::keepLoopsRolled(Block *outside) {
  if (target.deviceKind != DeviceKind::GPU)
    return;
  for (Block *block = builder.getBlock(); block != outside;
       block = block->getParentOp()->getBlock())
    if (auto loop = dyn_cast<scf::ForOp>(block->getParentOp()))
      loop->setDiscardableAttr(kDontUnrollAttrName, builder.getUnitAttr());
}

/// Emits this invocation's share of the loops within a row.
void RowEmitter::emitWithinRow(ArrayRef<Index> sizes, Values &carried,
                               Runs::Body body) {
  Block *outside = builder.getBlock();
  // Without `run`, the driver may unroll the first pass. That is the only one
  // of a convolution, which gains from it.
  bool isRolled = runs || numPasses++ > 0;
  auto step = [&](ArrayRef<Indices> iterations, Value isOwned, Values &values) {
    if (isRolled)
      keepLoopsRolled(outside);
    body(iterations, isOwned, values);
  };
  if (runs)
    return runs->emit(sizes, carried, step);
  loopNest->emit(sizes, carried,
                 [&](ArrayRef<Indices> iterations, Values &values) {
                   step(iterations, /*isOwned=*/nullptr, values);
                 });
}

/// Merges the `count` accumulators of each row among its reducers, and then
/// into the initial values. `emitInit` takes the numbers of a row and a result.
void RowEmitter::mergeAccumulators(
    ArrayRef<Combiner> combiners, size_t count,
    function_ref<Value(size_t, unsigned)> emitInit, Values &accumulators) {
  size_t batch = merger->getBatchSize(
      ValueRange(accumulators).take_front(count).getTypes());
  for (size_t first = 0; first < rows.size(); first += batch) {
    auto numbers = llvm::seq(first, std::min(first + batch, rows.size()));
    // The initial values are read before the merge. After it, the first reducer
    // may store the results in their place.
    SmallVector<Values> inits;
    SmallVector<Merger::State> states;
    for (size_t row : numbers) {
      for (const Combiner &combiner : combiners) {
        Values &init = inits.emplace_back(), partial;
        for (unsigned number : combiner.getResults()) {
          init.push_back(emitInit(row, number));
          partial.push_back(accumulators[row * count + number]);
        }
        states.push_back(merger->getState(combiner, partial, init));
      }
    }
    merger->merge(states);
    size_t next = 0;
    for (size_t row : numbers) {
      for (const Combiner &combiner : combiners) {
        Values whole =
            combiner.buildMerge(builder, loc, inits[next], states[next].values);
        ++next;
        for (auto [number, value] :
             llvm::zip_equal(combiner.getResults(), whole))
          accumulators[row * count + number] = value;
      }
    }
  }
}

/// Emits the loops of `op`, which keeps its order, so that each reducer runs
/// all iterations.
void RowEmitter::emitRelayed(linalg::GenericOp op, const RowMap &rowMap,
                             ArrayRef<Index> sizes, Values &accumulators) {
  auto getLoops = [&](size_t row, ArrayRef<Index> iteration) {
    return getIndices(rowMap, row, iteration);
  };
  Block *outside = builder.getBlock();
  Relay relay(elements, *runs, *merger, root, strategy, op, rows.size(),
              getLoops);
  relay.emit(sizes, accumulators,
             [&](ArrayRef<Indices> iterations, Values &carried) {
               keepLoopsRolled(outside);
               emitIterations(op, rowMap, iterations, carried);
             });
}

/// Emits the loops of `op`, so that each reducer runs its own iterations.
void RowEmitter::emitOwnShare(linalg::GenericOp op, const RowMap &rowMap,
                              ArrayRef<Index> sizes, Values &accumulators) {
  auto step = [&](ArrayRef<Indices> iterations, Value isOwned,
                  Values &carried) {
    Values before = carried;
    emitIterations(op, rowMap, iterations, carried);
    if (isOwned)
      for (auto [value, old] : llvm::zip_equal(carried, before))
        value = arith::SelectOp::create(builder, loc, isOwned, value, old);
  };
  emitWithinRow(sizes, accumulators, step);
}

void RowEmitter::emitReduction(linalg::GenericOp op, const RowMap &rowMap) {
  Indices sizes = getWithinRow<Index>(elements.getLoopSizes(op), rowMap);
  auto getResultIndices = [&](size_t row, OpResult result) {
    return math.apply(op.getIndexingMapMatchingResult(result),
                      getIndices(rowMap, row, Indices(sizes.size())));
  };
  auto emitInit = [&](size_t row, OpResult result) {
    return elements.emit(op.getTiedOpOperand(result)->get(),
                         getResultIndices(row, result));
  };

  // A combiner (Analysis/Combiner.h) merges partial results of a reduction. If
  // several invocations compute parts of a row, each starts from the combiner's
  // identity, and the initial value is merged in afterwards, so that it counts
  // only once.
  bool isRelayed = runs && !mayReorder(op);
  SmallVector<Combiner, 1> combiners;
  if (strategy.getReducers() > 1 && !isRelayed)
    combiners = *Combiner::match(op);
  fuseMultiplyAdds(op);
  size_t count = op->getNumResults();
  Values accumulators(rows.size() * count);
  for (size_t row : llvm::seq(rows.size())) {
    auto own = MutableArrayRef(accumulators).slice(row * count, count);
    if (combiners.empty())
      for (auto [value, result] : llvm::zip_equal(own, op->getResults()))
        value = emitInit(row, result);
    for (const Combiner &combiner : combiners)
      for (auto [number, identity] : llvm::zip_equal(
               combiner.getResults(), combiner.buildIdentity(builder, loc)))
        own[number] = identity;
  }

  if (isRelayed)
    emitRelayed(op, rowMap, sizes, accumulators);
  else
    emitOwnShare(op, rowMap, sizes, accumulators);

  if (!combiners.empty())
    mergeAccumulators(
        combiners, count,
        [&](size_t row, unsigned number) {
          return emitInit(row, op->getOpResult(number));
        },
        accumulators);
  for (size_t row : llvm::seq(rows.size()))
    for (OpResult result : op->getResults())
      elements.bind(result, getResultIndices(row, result),
                    accumulators[row * count + result.getResultNumber()]);
}

/// A reshape of a tensor with one element for each row moves no data. It only
/// gives the rows new coordinates, which its consumers use.
void RowEmitter::emitReshape(Operation *op, const RowMap &rowMap) {
  Value source = op->getOperand(0), result = op->getResult(0);
  SmallVector<Indices, 0> renumbered;
  for (size_t row : llvm::seq(rows.size())) {
    Indices indices = getIndices(*tracker.lookup(source), row, {});
    renumbered.push_back(math.reshape(indices, elements.getSizes(source),
                                      elements.getSizes(result)));
    elements.bind(result, renumbered.back(), elements.emit(source, indices));
  }
  coordinates[rowMap.numbering] = std::move(renumbered);
}

void RowEmitter::addStores(StoreOp store, ArrayRef<Indices> withinRow,
                           Value condition, PendingStores &pending) {
  const RowMap &rowMap = *tracker.lookup(store.getSource());
  for (auto [number, row] : llvm::enumerate(rows)) {
    for (const Indices &iteration : withinRow) {
      Indices indices = getIndices(rowMap, number, iteration);
      Value element = elements.emit(store.getSource(), indices);
      pending.add(element, store.getDest(), indices,
                  math.both(condition, row.isOwned));
    }
  }
}

/// Stores this invocation's part of each tensor.
void RowEmitter::emitStores(ArrayRef<StoreOp> stores) {
  PendingStores perRow(elements);
  for (StoreOp store : stores) {
    Indices sizes = getWithinRow<Index>(elements.getSizes(store.getSource()),
                                        *tracker.lookup(store.getSource()));
    if (llvm::all_of(sizes, [](const Index &size) { return size == 1; })) {
      // All reducers of a row have its one element, and the first stores it.
      addStores(store, Indices(sizes.size()), math.isBelow(reducer, 1), perRow);
      continue;
    }
    Values none;
    emitWithinRow(sizes, none,
                  [&](ArrayRef<Indices> iterations, Value isOwned, Values &) {
                    PendingStores pending(elements);
                    addStores(store, iterations, isOwned, pending);
                    pending.flush();
                  });
  }
  perRow.flush();
}

/// Emits all that follows the root, where that is too long to copy for each
/// row.
void RowEmitter::emitEpilogueLoop() {
  Value isFirst = math.isBelow(reducer, 1);
  Epilogue(root, elements)
      .emitBound(llvm::map_to_vector<0>(rows, [&](const Row &row) {
        return ResultPlace{row.indices, math.both(isFirst, row.isOwned)};
      }));
}

void RowEmitter::run() {
  SmallVector<Operation *> ops = llvm::to_vector(
      llvm::make_pointer_range(root->getBlock()->without_terminator()));
  bool usesSubgroups =
      strategy.getReducers() > 1 || strategy.getSharedLoop() ||
      (isReduction(root) &&
       mayLoadBlocks(strategy.getWorkgroupSize(), Machine::get(target)));
  workgroup = &elements.launch(distribution.getWorkgroupCount(),
                               strategy.getWorkgroupSize(), usesSubgroups);
  int64_t numTeams = strategy.getWorkgroupSize() / strategy.getReducers();
  merger.emplace(*workgroup, strategy.getReducers(),
                 strategy.getReducersLast() ? numTeams : 1);
  reducer = merger->getMember();
  loopNest.emplace(math, getWithinRow(strategy.getTile(), rootMap),
                   strategy.getReducers(), reducer);
  rows = distribution.getRows(workgroup->getId(), merger->getTeam());
  for (const Row &row : rows)
    coordinates[root].push_back(row.indices);
  if (strategy.getRun() > 0)
    runs.emplace(math, root, strategy, reducer, getLocator());

  SmallVector<StoreOp> stores;
  for (Operation *op : ops) {
    if (auto store = dyn_cast<StoreOp>(op)) {
      stores.push_back(store);
      continue;
    }
    std::optional<RowMap> rowMap = op == root ? rootMap : tracker.place(op);
    if (!rowMap)
      continue;
    tracker.track(op, *rowMap);
    if (isReduction(op))
      emitReduction(cast<linalg::GenericOp>(op), *rowMap);
    else if (isTensorReshape(op))
      emitReshape(op, *rowMap);
    if (op == root && Epilogue::isLoop(root, std::ssize(rows)))
      return emitEpilogueLoop();
  }
  // A root whose results nobody wants is here for its assertions.
  if (stores.empty() && !isReduction(root))
    for (const Row &row : rows)
      elements.emitIteration(root, row.indices);
  emitStores(stores);
}

void tospirv::emitRowKernel(linalg::GenericOp root, StrategyAttr strategy,
                            KernelBuilder &kernel) {
  if (strategy.getStaging() > 0)
    return emitStagedKernel(root, strategy, kernel);
  RowEmitter(root, strategy, kernel).run();
}
