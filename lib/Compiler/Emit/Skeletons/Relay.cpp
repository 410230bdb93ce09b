//===- Relay.cpp - Coalesced loads for a reduction in order ---------------===//

#include "Compiler/Emit/Skeletons/Relay.h"

#include "Compiler/Emit/Words.h"
#include "Compiler/IR/Types.h"
#include "Compiler/Strategy/RowLayout.h"
#include "Compiler/Strategy/WorkgroupLayout.h"

#include <numeric>
#include <set>

using namespace mlir;
using namespace mlir::tospirv;

/// How far the loop that runs all iterations is unrolled. It makes that loop's
/// loads wide, and lets several of them overlap.
static constexpr int64_t kUnrolling = 16;

Relay::Relay(KernelBuilder &kernel, Runs &runs, Merger &teams,
             linalg::GenericOp root, StrategyAttr strategy,
             linalg::GenericOp op, size_t numRows, LoopsFn getLoops)
    : kernel(kernel), math(kernel.getIndexBuilder()), runs(runs), teams(teams),
      op(op), getLoops(getLoops), reducer(teams.getMember()),
      numReducers(strategy.getReducers()), run(strategy.getRun()) {
  SmallVector<unsigned> loops;
  root.getReductionDims(loops);
  span = strategy.getTile()[loops.back()] * numReducers;

  for (OpOperand *input : getRelayedInputs(op)) {
    // Rows that read the same elements share a channel.
    size_t first = channels.size();
    std::set<Indices> known;
    for (size_t row : llvm::seq(numRows)) {
      Channel channel{input, row, {}, {}};
      if (known.insert(getIndices(channel, Indices(loops.size()))).second)
        channels.push_back(channel);
    }
    if (teams.usesMemory())
      allocate(MutableArrayRef(channels).drop_front(first), root, strategy);
  }
}

Indices Relay::getIndices(const Channel &channel, ArrayRef<Index> iteration) {
  return math.apply(op.getMatchingIndexingMap(channel.input),
                    getLoops(channel.row, iteration));
}

//===----------------------------------------------------------------------===//
// By shuffles
//===----------------------------------------------------------------------===//

void Relay::shuffleRound(const Runs::Line &line, const Index &round,
                         Values &carried, LoopNest::Body body) {
  // Narrow elements travel several to a word.
  struct Word {
    const Channel *channel;
    /// The place of its elements in the round, if the first reducer has them.
    int64_t start, count;
    Value value;
  };
  auto getIteration = [&](const Index &within) {
    return runs.getIteration(line, round * span + within);
  };
  SmallVector<Word> words;
  for (const Channel &channel : channels) {
    Value tensor = channel.input->get();
    int64_t fitting = 4 / getStorageSize(getElementTypeOrSelf(tensor));
    int64_t count = std::gcd(run, std::max<int64_t>(fitting, 1));
    for (int64_t slot = 0; slot < span; slot += numReducers * run) {
      for (int64_t start = slot; start < slot + run; start += count) {
        Values elements;
        for (int64_t offset : llvm::seq(start, start + count))
          elements.push_back(kernel.emit(
              tensor,
              getIndices(channel, getIteration(reducer * run + offset))));
        words.push_back(
            {&channel, start, count,
             buildPackedWord(kernel.getBuilder(), kernel.getLoc(), elements)});
      }
    }
  }

  for (int64_t number : llvm::seq(span / run)) {
    int64_t source = number % numReducers, slot = (number - source) * run;
    for (const Word &word : words) {
      if (word.start < slot || word.start >= slot + run)
        continue;
      Value tensor = word.channel->input->get();
      Value received = teams.broadcast(word.value, source);
      for (int64_t offset : llvm::seq(word.count))
        kernel.bind(
            tensor,
            getIndices(*word.channel,
                       getIteration(word.start + source * run + offset)),
            buildFromPackedWord(math, received, getElementTypeOrSelf(tensor),
                                offset));
    }
    SmallVector<Indices, 0> iterations;
    for (int64_t offset : llvm::seq(run))
      iterations.push_back(getIteration(number * run + offset));
    body(iterations, carried);
  }
}

void Relay::emitByShuffles(const Runs::Line &line, Values &carried,
                           LoopNest::Body body) {
  Index rounds = math.div(line.length, span);
  emitFor(math, 0, rounds, 1, carried, [&](const Index &round, Values &values) {
    shuffleRound(line, round, values, body);
  });
  // Each reducer loads all of what is left.
  auto step = [&](ArrayRef<Indices> places, Values &values) {
    SmallVector<Indices, 0> iterations;
    for (const Indices &place : places)
      iterations.push_back(runs.getIteration(line, rounds * span + place[0]));
    body(iterations, values);
  };
  LoopNest(math, kUnrolling, /*numReducers=*/1, 0)
      .emit(math.rem(line.length, span), carried, step);
}

//===----------------------------------------------------------------------===//
// Through workgroup memory
//===----------------------------------------------------------------------===//

/// Gives each team a line of memory for each channel of one input.
void Relay::allocate(MutableArrayRef<Channel> ofInput, linalg::GenericOp root,
                     StrategyAttr strategy) {
  int64_t numTeams = strategy.getWorkgroupSize() / numReducers;
  Type type = getWordType(getElementTypeOrSelf(ofInput.front().input->get()));
  int64_t stride = getRelayStride(root, strategy, type);
  Value memory = kernel.getWorkgroup()->allocate(type, std::ssize(ofInput) *
                                                           numTeams * stride);
  for (auto [number, channel] : llvm::enumerate(ofInput)) {
    channel.memory = memory;
    channel.start = (teams.getTeam() + int64_t(number) * numTeams) * stride;
  }
}

/// Computes this reducer's runs of `round`, and stores them.
void Relay::send(const Runs::Line &line, const Index &round) {
  // The last round may reach past the end, where nothing may be loaded. To keep
  // neighbours consecutive, whole pieces are clamped, of a length that divides
  // both the line and a run.
  int64_t piece = std::gcd(line.length.getConstant().value_or(1), run);
  Index lastPiece = math.div(line.length, piece) - 1;
  SmallVector<std::tuple<Value, Value, Index>> stores;
  for (const Channel &channel : channels) {
    for (int64_t slot = 0; slot < span; slot += numReducers * run) {
      for (int64_t offset : llvm::seq(run)) {
        Index within = reducer * run + slot + offset;
        Index number = math.div(round * span + within, piece);
        Index position = math.min(number, lastPiece) * piece + offset % piece;
        Value element =
            kernel.emit(channel.input->get(),
                        getIndices(channel, runs.getIteration(line, position)));
        stores.emplace_back(element, channel.memory, channel.start + within);
      }
    }
  }
  // The stores come last, so that all loads are under way together.
  for (const auto &[element, memory, position] : stores)
    kernel.emitStore(buildWord(kernel.getBuilder(), kernel.getLoc(), element),
                     memory, position);
}

/// Runs all iterations of `round`.
void Relay::receive(const Runs::Line &line, const Index &round, Values &carried,
                    LoopNest::Body body) {
  Index count = math.rem(line.length, span) == 0
                    ? span
                    : math.min(line.length - round * span, span);
  auto step = [&](ArrayRef<Indices> places, Values &values) {
    SmallVector<Indices, 0> iterations;
    for (const Indices &place : places) {
      iterations.push_back(runs.getIteration(line, round * span + place[0]));
      for (const Channel &channel : channels) {
        Value tensor = channel.input->get();
        Value word = kernel.emitLoad(channel.memory, channel.start + place[0]);
        kernel.bind(tensor, getIndices(channel, iterations.back()),
                    buildFromWord(kernel.getBuilder(), kernel.getLoc(), word,
                                  getElementTypeOrSelf(tensor)));
      }
    }
    body(iterations, values);
  };
  LoopNest(math, kUnrolling, /*numReducers=*/1, 0).emit(count, carried, step);
}

void Relay::emit(ArrayRef<Index> sizes, Values &carried, LoopNest::Body body) {
  auto emitLine = [&](const Runs::Line &line, Values &outer) {
    if (!teams.usesMemory())
      return emitByShuffles(line, outer, body);
    emitFor(math, 0, math.ceilDiv(line.length, span), 1, outer,
            [&](const Index &round, Values &values) {
              send(line, round);
              gpu::BarrierOp::create(kernel.getBuilder(), kernel.getLoc());
              receive(line, round, values, body);
              gpu::BarrierOp::create(kernel.getBuilder(), kernel.getLoc());
            });
  };
  runs.emitOuterLoops(sizes, carried, emitLine);
}
