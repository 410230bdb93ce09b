//===- Staging.cpp - Inputs in workgroup memory ---------------------------===//

#include "Compiler/Emit/Skeletons/Staging.h"

#include "Compiler/Emit/Words.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/IR/Types.h"
#include "mlir/Dialect/Linalg/Utils/Utils.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tospirv;

/// With staging, the tile of the reduction loops is the size of a slab, and too
/// long to unroll whole. So this many iterations are unrolled, which keeps the
/// code short. The loop has few iterations, and a driver may unroll it further.
static constexpr int64_t kSlabUnrolling = 4;

//===----------------------------------------------------------------------===//
// Layout
//===----------------------------------------------------------------------===//

Staging::Staging(OpBuilder &builder, Location loc, IndexBuilder &math,
                 ElementEmitter &elements, Distribution &distribution,
                 Workgroup &workgroup, linalg::GenericOp root,
                 StrategyAttr strategy)
    : builder(builder), loc(loc), math(math), elements(elements),
      distribution(distribution), workgroup(workgroup), root(root),
      strategy(strategy), inputs(getStagedInputs(root, strategy)),
      depth(getSlabDepth(root, strategy)) {
  for (const StagedInput &input : inputs)
    memories.push_back(workgroup.allocate(
        input.storedType, strategy.getStaging() * depth * input.stride));
  for (AxisAttr axis : llvm::reverse(strategy.getAxes()))
    axisSizes.push_back(axis.getInvocations());
  for (auto [size, step, iterator] :
       llvm::zip_equal(elements.getLoopSizes(root), strategy.getTile(),
                       root.getIteratorTypesArray())) {
    if (!linalg::isReductionIterator(iterator))
      continue;
    sizes.push_back(size);
    tile.push_back(step);
    counts.push_back(math.ceilDiv(size, step));
  }
}

/// Interleaves the indices of the parallel loops with those of the reduction
/// loops, in the root's order.
Indices Staging::getLoops(ArrayRef<Index> row,
                          ArrayRef<Index> iteration) const {
  return llvm::map_to_vector<4>(
      linalg::GenericOp(root).getIteratorTypesArray(),
      [&](utils::IteratorType iterator) {
        return (linalg::isParallelIterator(iterator) ? row : iteration)
            .consume_front();
      });
}

/// Returns the first iteration of each reduction loop in slab number `slab`.
Indices Staging::getStart(const Index &slab) {
  Indices start = math.delinearize(slab, counts);
  for (auto [index, step] : llvm::zip_equal(start, tile))
    index = math.mul(index, step);
  return start;
}

Index Staging::getSlot(const StagedInput &input, const Row &row) {
  Indices digits = math.delinearize(workgroup.getInvocation(), axisSizes);
  llvm::append_range(digits, row.offsets);
  Index slot;
  for (auto [digit, size] : llvm::zip_equal(digits, input.slotSizes))
    if (size > 1)
      slot = slot * size + digit;
  return slot;
}

//===----------------------------------------------------------------------===//
// Filling
//===----------------------------------------------------------------------===//

/// Computes what belongs in `slot` of `line`, for the slab that begins at
/// `start`. This inverts `getSlot`, to find a row that reads the slot.
Value Staging::emitElement(const StagedInput &input, const Index &slot,
                           ArrayRef<Index> start, const Index &line) {
  Indices digits =
      math.delinearize(slot, llvm::to_vector_of<Index>(input.slotSizes));
  Indices row = distribution.getIndices(
      math.linearize(ArrayRef(digits).take_front(axisSizes.size()), axisSizes),
      ArrayRef(digits).drop_front(axisSizes.size()));

  Indices iteration = math.delinearize(line, tile);
  Value isInside;
  for (auto [index, first, size, step] :
       llvm::zip_equal(iteration, start, sizes, tile)) {
    index = index + first;
    if (!strategy.getMatrix().empty())
      isInside = math.both(isInside, math.isBelow(index, size));
    // The last slab may reach past the loop's end, where nothing may be loaded.
    // Clamping each index would hide that neighbours are consecutive, and keep
    // their loads from being merged. So whole runs are clamped, of a length
    // that divides both the loop and its tile.
    int64_t run = std::gcd(size.getConstant().value_or(1), step.constant);
    if (run != step.constant)
      index = math.min(math.div(index, run), math.div(size, run) - 1) * run +
              math.rem(index, run);
  }

  Value element =
      elements.emit(input.operand->get(),
                    math.apply(root.getMatchingIndexingMap(input.operand),
                               getLoops(row, iteration)));
  if (strategy.getMatrix().empty())
    return buildWord(builder, loc, element);
  if (!isInside)
    return element;
  return arith::SelectOp::create(builder, loc, isInside, element,
                                 buildZero(builder, loc, element.getType()));
}

/// Whether neighbouring elements of `input` are read by different rows, as in a
/// matmul's B, rather than in different iterations, as in its A.
static bool isContiguousAcrossRows(linalg::GenericOp root, OpOperand *input) {
  SmallVector<unsigned> parallel;
  root.getParallelDims(parallel);
  AffineExpr last = root.getMatchingIndexingMap(input).getResults().back();
  return llvm::any_of(
      parallel, [&](unsigned loop) { return last.isFunctionOfDim(loop); });
}

/// Computes this invocation's share of the elements of `slab`. They are dealt
/// out in runs that are contiguous in the input, so that a run is one wide load
/// and neighbouring invocations load neighbouring addresses.
Staging::Fetches Staging::fetch(const Index &slab) {
  Indices start = getStart(slab);
  int64_t invocations = strategy.getWorkgroupSize();
  Fetches fetches;
  for (auto [input, memory] : llvm::zip_equal(inputs, memories)) {
    bool bySlots = isContiguousAcrossRows(root, input.operand);
    int64_t inner = bySlots ? input.numSlots : depth;
    int64_t total = input.numSlots * depth;
    int64_t length = std::gcd(
        inner, kWidestAccessBytes /
                   getStorageSize(getElementTypeOrSelf(input.operand->get())));
    // Shorter runs are better than idle invocations.
    while (length > 1 && total / length < invocations)
      length /= 2;
    int64_t runs = total / length;

    for (int64_t first = 0; first < runs; first += invocations) {
      Index run = workgroup.getInvocation() + first;
      Value isOwned = math.isBelow(run, runs);
      for (int64_t offset : llvm::seq(length)) {
        Index number = math.min(run, runs - 1) * length + offset;
        Index slot = math.div(number, inner), line = math.rem(number, inner);
        if (bySlots)
          std::swap(slot, line);
        fetches[isOwned].push_back({emitElement(input, slot, start, line),
                                    memory, line, slot, input.stride});
      }
    }
  }
  return fetches;
}

/// Stores `fetches` in the buffer that starts at `firstLine`, and waits until
/// all invocations have stored theirs.
void Staging::deposit(const Fetches &fetches, const Index &firstLine) {
  for (const auto &entry : fetches) {
    emitIf(math, entry.first, {}, [&] {
      for (const Fetched &each : entry.second)
        memref::StoreOp::create(
            builder, loc, each.element, each.memory,
            math.materialize((firstLine + each.line) * each.stride +
                             each.slot));
      return Values();
    });
  }
  gpu::BarrierOp::create(builder, loc);
}

void Staging::emitSlabs(Values &carried,
                        function_ref<void(const Slab &, Values &)> consume) {
  Index count = math.product(counts);
  auto forEachSlab = [&](Values &values, auto body) {
    LoopNest(math, /*unrolling=*/1, /*numReducers=*/1, 0)
        .emit(count, values, [&](ArrayRef<Indices> slabs, Values &inside) {
          body(slabs.front().front(), inside);
        });
  };
  if (count == 0)
    return;
  if (strategy.getStaging() == 1 || count == 1)
    return forEachSlab(carried, [&](const Index &slab, Values &values) {
      deposit(fetch(slab), 0);
      consume({getStart(slab), 0}, values);
      gpu::BarrierOp::create(builder, loc);
    });

  // With two buffers, the next slab is loaded before this one is consumed, so
  // that the loads overlap with the arithmetic. It goes to the buffer that
  // nobody is reading, so one barrier for each slab is enough. The last slab
  // fetches itself again, which spares a branch.
  auto overlap = [&](const Index &slab, Values &values) {
    Fetches next = fetch(math.min(slab + 1, count - 1));
    Index line = math.rem(slab, 2) * depth;
    consume({getStart(slab), line}, values);
    deposit(next, Index(depth) - line);
  };
  carried = emitIf(
      math, math.isBelow(0, count), ValueRange(carried).getTypes(),
      [&] {
        Values values = carried;
        deposit(fetch(0), 0);
        forEachSlab(values, overlap);
        return values;
      },
      [&] { return carried; });
}

//===----------------------------------------------------------------------===//
// Reading
//===----------------------------------------------------------------------===//

static Indices add(ArrayRef<Index> lhs, ArrayRef<Index> rhs) {
  Indices sums;
  for (auto [left, right] : llvm::zip_equal(lhs, rhs))
    sums.push_back(left + right);
  return sums;
}

/// Loads from workgroup memory what `row` reads in the iteration at `offsets`
/// within `slab`, and binds those values as the elements of the inputs.
void Staging::bind(const Row &row, const Slab &slab, ArrayRef<Index> offsets) {
  Indices loops = getLoops(row.indices, add(slab.start, offsets));
  Index line = slab.line + math.linearize(offsets, tile);
  for (auto [input, memory] : llvm::zip_equal(inputs, memories)) {
    Value tensor = input.operand->get();
    Indices wanted =
        math.apply(root.getMatchingIndexingMap(input.operand), loops);
    if (elements.isBound(tensor, wanted))
      continue;
    Value word = memref::LoadOp::create(
        builder, loc, memory,
        math.materialize(line * input.stride + getSlot(input, row)));
    elements.bind(
        tensor, wanted,
        buildFromWord(builder, loc, word, getElementTypeOrSelf(tensor)));
  }
}

void Staging::emitLoops(ArrayRef<Row> rows, Values &carried,
                        LoopNest::Body body) {
  SmallVector<int64_t> unrolling(tile.size());
  int64_t room = kSlabUnrolling;
  for (auto [factor, step] : llvm::reverse(llvm::zip_equal(unrolling, tile))) {
    factor = std::min(room, step.constant);
    room /= factor;
  }
  emitSlabs(carried, [&](const Slab &slab, Values &values) {
    Indices extents;
    for (auto [size, start, step] : llvm::zip_equal(sizes, slab.start, tile))
      extents.push_back(step == 1 ? step : math.min(step, size - start));
    LoopNest(math, unrolling, /*numReducers=*/1, 0)
        .emit(extents, values, [&](ArrayRef<Indices> offsets, Values &inside) {
          SmallVector<Indices, 0> iterations;
          for (const Indices &offset : offsets) {
            iterations.push_back(add(slab.start, offset));
            for (const Row &row : rows)
              bind(row, slab, offset);
          }
          body(iterations, inside);
        });
  });
}
