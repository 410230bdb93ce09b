//===- Staging.cpp - Inputs in workgroup memory ---------------------------===//

#include "Compiler/Emit/Skeletons/Staging.h"

#include "Compiler/Emit/Words.h"
#include "Compiler/IR/Builders.h"
#include "Compiler/IR/PassBase.h"
#include "Compiler/IR/Types.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tospirv;

/// Within a stage a loop is unrolled this much, and further if a driver likes.
static constexpr int64_t kStageUnrolling = 4;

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
      depth(getStageDepth(root, strategy)) {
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

Indices Staging::getLoops(ArrayRef<Index> row,
                          ArrayRef<Index> iteration) const {
  return llvm::map_to_vector<4>(
      linalg::GenericOp(root).getIteratorTypesArray(),
      [&](utils::IteratorType iterator) {
        return (linalg::isParallelIterator(iterator) ? row : iteration)
            .consume_front();
      });
}

Indices Staging::getStart(const Index &stage) {
  Indices start = math.delinearize(stage, counts);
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
    // Whole runs move back inside the loop, so that their loads stay wide.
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

/// Whether neighbours in memory are read by different rows, not iterations.
static bool isContiguousAcrossRows(linalg::GenericOp root, OpOperand *input) {
  SmallVector<unsigned> parallel;
  root.getParallelDims(parallel);
  AffineExpr last = root.getMatchingIndexingMap(input).getResults().back();
  return llvm::any_of(
      parallel, [&](unsigned loop) { return last.isFunctionOfDim(loop); });
}

/// Neighbouring invocations take neighbouring runs of the input's memory.
Staging::Fetches Staging::fetch(const Index &stage) {
  Indices start = getStart(stage);
  int64_t invocations = strategy.getWorkgroupSize();
  Fetches fetches;
  for (auto [input, memory] : llvm::zip_equal(inputs, memories)) {
    bool bySlots = isContiguousAcrossRows(root, input.operand);
    int64_t inner = bySlots ? input.numSlots : depth;
    int64_t total = input.numSlots * depth;
    int64_t length = std::gcd(
        inner, kWidestAccessBytes /
                   getStorageSize(getElementTypeOrSelf(input.operand->get())));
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

void Staging::deposit(const Fetches &fetches, const Index &firstLine) {
  for (const auto &entry : fetches) {
    emitIf(builder, loc, entry.first, {}, [&] {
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

void Staging::emitStages(Values &carried,
                         function_ref<void(const Stage &, Values &)> consume) {
  Index count = math.product(counts);
  auto forEachStage = [&](Values &values, auto body) {
    LoopNest(builder, loc, math, /*unrolling=*/1, /*numSharers=*/1, 0)
        .emit(count, values, [&](ArrayRef<Indices> stages, Values &inside) {
          body(stages.front().front(), inside);
        });
  };
  if (count == 0)
    return;
  if (strategy.getStaging() == 1 || count == 1)
    return forEachStage(carried, [&](const Index &stage, Values &values) {
      deposit(fetch(stage), 0);
      consume({getStart(stage), 0}, values);
      gpu::BarrierOp::create(builder, loc);
    });

  // The loads of the next stage are in flight while this one is consumed. They
  // fill the other half, so one barrier is enough.
  auto overlap = [&](const Index &stage, Values &values) {
    Fetches next = fetch(math.min(stage + 1, count - 1));
    Index line = math.rem(stage, 2) * depth;
    consume({getStart(stage), line}, values);
    deposit(next, Index(depth) - line);
  };
  carried = emitIf(
      builder, loc, math.isBelow(0, count), ValueRange(carried).getTypes(),
      [&] {
        Values values = carried;
        deposit(fetch(0), 0);
        forEachStage(values, overlap);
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

void Staging::bind(const Row &row, const Stage &stage,
                   ArrayRef<Index> offsets) {
  Indices loops = getLoops(row.indices, add(stage.start, offsets));
  Index line = stage.line + math.linearize(offsets, tile);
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
  int64_t room = kStageUnrolling;
  for (auto [factor, step] : llvm::reverse(llvm::zip_equal(unrolling, tile))) {
    factor = std::min(room, step.constant);
    room /= factor;
  }
  emitStages(carried, [&](const Stage &stage, Values &values) {
    Indices extents;
    for (auto [size, start, step] : llvm::zip_equal(sizes, stage.start, tile))
      extents.push_back(step == 1 ? step : math.min(step, size - start));
    LoopNest(builder, loc, math, unrolling, /*numSharers=*/1, 0)
        .emit(extents, values, [&](ArrayRef<Indices> offsets, Values &inside) {
          SmallVector<Indices, 0> iterations;
          for (const Indices &offset : offsets) {
            iterations.push_back(add(stage.start, offset));
            for (const Row &row : rows)
              bind(row, stage, offset);
          }
          body(iterations, inside);
        });
  });
}
