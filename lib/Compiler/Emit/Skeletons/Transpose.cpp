//===- Transpose.cpp - Elementwise ops through workgroup memory -----------===//
//
// The skeleton for `#tospirv.transpose`; Strategy/Transposition.h has the idea
// and the terms. A workgroup fills a table for each input that needs one, waits
// at a barrier, and then computes and stores its block. What it has read from a
// table is bound as the input's element, so the ops of the kernel are emitted
// as in any other.
//
// A block may reach past the end of a loop. There the fill repeats elements
// that are in bounds, so that its loads need no branch and are issued together.
// The drain skips such iterations altogether.
//
//===----------------------------------------------------------------------===//

#include "Compiler/Emit/KnownSizes.h"
#include "Compiler/Emit/Skeletons/Elementwise.h"
#include "Compiler/Emit/Words.h"
#include "Compiler/Strategy/Transposition.h"

using namespace mlir;
using namespace mlir::tospirv;

namespace {
class TransposeEmitter {
public:
  TransposeEmitter(linalg::GenericOp root, int64_t invocations,
                   const Transposition &plan, KernelBuilder &kernel)
      : root(root), invocations(invocations), plan(plan), kernel(kernel),
        builder(kernel.getBuilder()), loc(kernel.getLoc()),
        math(kernel.getIndexBuilder()), sizes(kernel.getLoopSizes(root)) {}

  void run();

private:
  /// A table's place in workgroup memory.
  struct Memory {
    Value memref;
    SmallVector<Padding, 3> paddings;
  };
  /// A word on its way into a table.
  struct Deposit {
    Value word;
    const Memory *memory;
    Index number;
  };
  /// Words by the condition under which this invocation stores them.
  using Deposits = llvm::MapVector<Value, SmallVector<Deposit, 0>>;

  Index pad(const Index &word, ArrayRef<Padding> paddings);
  Indices getOffsets(const BlockPass &pass, const Index &run);
  bool hasEdge(unsigned loop) const;
  void fetch(const Table &table, const Memory &memory, const Index &run,
             Deposits &deposits);
  void fill();
  Value read(const Table &table, const Memory &memory, ArrayRef<Index> offsets);
  void compute(Indices offsets, PendingStores &pending);
  void drain();

  linalg::GenericOp root;
  int64_t invocations;
  const Transposition &plan;
  KernelBuilder &kernel;
  OpBuilder &builder;
  Location loc;
  IndexBuilder &math;
  /// For each loop: its size, and where this workgroup's block starts.
  Indices sizes, start;
  Index invocation;
  SmallVector<Memory, 1> memories;
};
} // namespace

/// Returns where word number `word` of a table lies.
Index TransposeEmitter::pad(const Index &word, ArrayRef<Padding> paddings) {
  Index position = word;
  for (Padding padding : paddings)
    position = position + math.div(word, padding.period) * padding.words;
  return position;
}

/// Returns the place in the block, along each loop, at which `run` starts.
Indices TransposeEmitter::getOffsets(const BlockPass &pass, const Index &run) {
  Indices extents = llvm::map_to_vector<4>(
      pass.order, [&](unsigned loop) { return Index(plan.block[loop]); });
  extents.back() = extents.back().constant / pass.length;
  Indices digits = math.delinearize(run, extents), offsets(sizes.size());
  digits.back() = digits.back() * pass.length;
  for (auto [loop, digit] : llvm::zip_equal(pass.order, digits))
    offsets[loop] = digit;
  return offsets;
}

/// Whether a block may reach past the end of `loop`.
bool TransposeEmitter::hasEdge(unsigned loop) const {
  return getCommonDivisor(sizes[loop], plan.block[loop]) != plan.block[loop];
}

/// Loads `run` of the fill of `table`, and packs it into words.
void TransposeEmitter::fetch(const Table &table, const Memory &memory,
                             const Index &run, Deposits &deposits) {
  const BlockPass &pass = table.fill;
  Index clamped = math.min(run, pass.numRuns - 1);
  Indices offsets = getOffsets(pass, clamped), loops(sizes.size());
  for (unsigned loop : pass.order) {
    loops[loop] = start[loop] + offsets[loop];
    // Whole runs are clamped, so that their alignment can still be seen.
    int64_t unit = loop == pass.order.back() ? pass.length : 1;
    if (hasEdge(loop))
      loops[loop] = math.min(math.div(loops[loop], unit),
                             math.div(sizes[loop], unit) - 1) *
                    unit;
  }

  const Source &source = table.input.source;
  int64_t numWords = pass.length / table.elementsPerWord;
  for (int64_t number : llvm::seq(numWords)) {
    Values elements(table.elementsPerWord);
    for (Value &element : elements) {
      element = kernel.emit(source.tensor, math.apply(source.map, loops));
      loops[pass.order.back()] = loops[pass.order.back()] + 1;
    }
    Value word = elements.front().getType() == table.wordType
                     ? elements.front()
                     : buildPackedWord(builder, loc, elements);
    deposits[math.isBelow(run, pass.numRuns)].push_back(
        {word, &memory, clamped * numWords + number});
  }
}

void TransposeEmitter::fill() {
  Deposits deposits;
  for (auto [table, memory] : llvm::zip_equal(plan.tables, memories))
    for (int64_t first = 0; first < table.fill.numRuns; first += invocations)
      fetch(table, memory, invocation + first, deposits);
  for (const auto &entry : deposits) {
    emitIf(math, entry.first, {}, [&] {
      for (const Deposit &each : entry.second)
        memref::StoreOp::create(
            builder, loc, each.word, each.memory->memref,
            math.materialize(pad(each.number, each.memory->paddings)));
      return Values();
    });
  }
}

/// Loads from `table` the element for the iteration at `offsets` in the block.
Value TransposeEmitter::read(const Table &table, const Memory &memory,
                             ArrayRef<Index> offsets) {
  Index number;
  for (auto [offset, pitch] : llvm::zip_equal(offsets, plan.getPitches(table)))
    number = number + offset * pitch;
  Value word = memref::LoadOp::create(
      builder, loc, memory.memref,
      math.materialize(
          pad(math.div(number, table.elementsPerWord), memory.paddings)));
  return buildFromPackedWord(math, word,
                             getElementTypeOrSelf(table.input.source.tensor),
                             math.rem(number, table.elementsPerWord));
}

/// Computes the run of the drain that starts at `offsets` in the block.
void TransposeEmitter::compute(Indices offsets, PendingStores &pending) {
  Index &last = offsets[plan.drain.order.back()];
  for (Index end = last + plan.drain.length; last != end; last = last + 1) {
    Indices loops;
    for (auto [first, offset] : llvm::zip_equal(start, offsets))
      loops.push_back(first + offset);
    for (auto [table, memory] : llvm::zip_equal(plan.tables, memories)) {
      const Source &source = table.input.source;
      kernel.bind(source.tensor, math.apply(source.map, loops),
                  read(table, memory, offsets));
    }
    computeResults(root, kernel, loops, pending);
  }
}

void TransposeEmitter::drain() {
  const BlockPass &pass = plan.drain;
  // The offsets of this invocation's runs, by whether they are in bounds.
  llvm::MapVector<Value, SmallVector<Indices, 1>> runs;
  for (int64_t first = 0; first < pass.numRuns; first += invocations) {
    Index run = invocation + first;
    Indices offsets = getOffsets(pass, math.min(run, pass.numRuns - 1));
    Value isInside = math.isBelow(run, pass.numRuns);
    for (unsigned loop : pass.order)
      if (hasEdge(loop))
        isInside = math.both(
            isInside, math.isBelow(start[loop] + offsets[loop], sizes[loop]));
    runs[isInside].push_back(offsets);
  }
  for (const auto &entry : runs) {
    emitIf(math, entry.first, {}, [&] {
      PendingStores pending(kernel);
      for (const Indices &offsets : entry.second)
        compute(offsets, pending);
      pending.flush();
      return Values();
    });
  }
}

void TransposeEmitter::run() {
  const LoopOrder &order = plan.drain.order;
  Indices grid = llvm::map_to_vector<4>(order, [&](unsigned loop) {
    return math.ceilDiv(sizes[loop], plan.block[loop]);
  });
  Workgroup &workgroup = kernel.launch(math.product(grid), invocations);
  if (llvm::is_contained(sizes, 0))
    return;
  invocation = workgroup.getInvocation();
  start.resize(sizes.size());
  for (auto [loop, place] :
       llvm::zip_equal(order, math.delinearize(workgroup.getId(), grid)))
    start[loop] = place * plan.block[loop];

  for (const Table &table : plan.tables) {
    SmallVector<Padding, 3> paddings = plan.choosePadding(table);
    int64_t count = pad(table.numWords - 1, paddings).constant + 1;
    memories.push_back({workgroup.allocate(table.wordType, count), paddings});
  }
  fill();
  gpu::BarrierOp::create(builder, loc);
  drain();
}

void tospirv::emitTransposingKernel(linalg::GenericOp root,
                                    TransposeAttr strategy,
                                    KernelBuilder &kernel) {
  Workload workload(root, kernel.getTarget());
  Transposition plan(root, workload, findOrderedSources(root, workload),
                     strategy.getBlock(), strategy.getInvocations());
  TransposeEmitter(root, strategy.getInvocations(), plan, kernel).run();
}
