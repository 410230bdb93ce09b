//===- Runs.cpp - Coalesced loops within a row ----------------------------===//

#include "Compiler/Emit/Skeletons/Runs.h"

#include "Compiler/Emit/Skeletons/LoopNest.h"
#include "Compiler/Strategy/RowLayout.h"

using namespace mlir;
using namespace mlir::tospirv;

Runs::Runs(IndexBuilder &math, linalg::GenericOp root, StrategyAttr strategy,
           Index reducer, Locator locate)
    : math(math), numShared(countSharedLoops(root)),
      numReducers(strategy.getReducers()), run(strategy.getRun()),
      reducer(std::move(reducer)), locate(std::move(locate)) {
  SmallVector<unsigned> loops;
  root.getReductionDims(loops);
  numSlots = strategy.getTile()[loops.back()] / run;
}

void Runs::emitOuterLoops(ArrayRef<Index> sizes, Values &carried,
                          function_ref<void(const Line &, Values &)> inner) {
  ArrayRef<Index> outer = sizes.drop_back(numShared);
  Indices shared(sizes.take_back(numShared));
  LoopNest(math, SmallVector<int64_t>(outer.size(), 1), /*numReducers=*/1, 0)
      .emit(outer, carried, [&](ArrayRef<Indices> prefixes, Values &values) {
        for (const Indices &prefix : prefixes)
          inner({prefix, shared, math.product(shared)}, values);
      });
}

Indices Runs::getIteration(const Line &line, const Index &position) {
  Indices indices = line.prefix;
  // The outermost index is taken off first. If an array is contiguous only
  // along the inner loops, its address then folds back to the rest, which is
  // seen to be as aligned as `position`.
  Index rest = position;
  for (ArrayRef<Index> inner = line.sizes; !inner.empty();) {
    if (inner.consume_front() == 1) {
      indices.push_back(0);
      continue;
    }
    Index count = math.product(inner);
    indices.push_back(math.div(rest, count));
    rest = math.rem(rest, count);
  }
  return indices;
}

void Runs::emit(ArrayRef<Index> sizes, Values &carried, Body body) {
  emitOuterLoops(sizes, carried, [&](const Line &line, Values &values) {
    emitLine(line, values, body);
  });
}

void Runs::emitLine(const Line &line, Values &carried, Body body) {
  std::optional<int64_t> length = line.length.getConstant();
  // The runs start `skip` iterations into the line. That is kept as a
  // difference, so that adding it to the line's address leaves a multiple of
  // the run, by which accesses are known to be aligned. A static line must be
  // sure to keep one run, which the reducers that have none can repeat.
  Index skip = 0;
  if (locate && (!length || *length >= 2 * run)) {
    Index start = locate(getIteration(line, 0));
    skip = math.ceilDiv(start, run) * run - start;
  }
  int64_t mostSkipped = skip == 0 ? 0 : run - 1;
  Index head =
      skip == 0 ? skip : math.min(math.min(skip, mostSkipped), line.length);
  Index numRuns = math.div(line.length - head, run);

  // Emits `count` slots. This reducer's run in the first is number `first`.
  auto emitSlots = [&](const Index &first, int64_t count, Value isOwned,
                       Values &values) {
    SmallVector<Indices, 0> iterations;
    for (int64_t slot : llvm::seq(count))
      for (int64_t offset : llvm::seq(run))
        iterations.push_back(getIteration(
            line, skip + (first + slot * numReducers) * run + offset));
    if (count > 0)
      body(iterations, isOwned, values);
  };
  int64_t span = numSlots * numReducers;
  int64_t fewestRuns = length ? (*length - mostSkipped) / run : 0;
  Index rounds = length ? fewestRuns / span : math.div(numRuns, span);
  emitFor(math, 0, rounds, 1, carried, [&](const Index &round, Values &values) {
    emitSlots(round * span + reducer, numSlots, nullptr, values);
  });

  if (length) {
    int64_t done = rounds.constant * span;
    int64_t whole = (fewestRuns - done) / numReducers;
    emitSlots(reducer + done, whole, nullptr, carried);
    for (done += whole * numReducers; done < *length / run; done += numReducers)
      emitSlots(math.min(reducer + done, numRuns - 1), 1,
                math.isBelow(reducer + done, numRuns), carried);
  } else {
    emitFor(math, rounds * span + reducer, numRuns, numReducers, carried,
            [&](const Index &number, Values &values) {
              emitSlots(number, 1, nullptr, values);
            });
  }

  int64_t mostEdges =
      length ? *length - fewestRuns * run : mostSkipped + run - 1;
  // A dynamic length may still be a known multiple of the run.
  if (line.length == numRuns * run)
    mostEdges = 0;
  emitEdges(line, head, numRuns, mostEdges, carried, body);
}

/// Deals out the `head` iterations before the runs, and those after them, one
/// to each reducer.
void Runs::emitEdges(const Line &line, const Index &head, const Index &numRuns,
                     int64_t mostEdges, Values &carried, Body body) {
  for (int64_t done = 0; done < mostEdges; done += numReducers) {
    Index edge = reducer + done;
    // Since `head` is below `run`, this is 1 if `edge >= head`, and else 0.
    Index isBehind =
        head == 0 ? 1 : math.min(math.div(edge + run - head, run), 1);
    Index position = edge + math.mul(isBehind, numRuns) * run;
    Value isOwned = math.isBelow(position, line.length);
    if (line.length.getConstant()) {
      body(getIteration(line, math.min(position, line.length - 1)), isOwned,
           carried);
      continue;
    }
    // A dynamic line may be empty, and so have no iteration to repeat.
    emitGuarded(math, isOwned, carried,
                [&] { body(getIteration(line, position), nullptr, carried); });
  }
}
