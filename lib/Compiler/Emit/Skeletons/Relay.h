//===- Relay.h - Coalesced loads for a reduction in order -------*- C++ -*-===//
//
// Some reductions, such as a sum in f16, must take their iterations in order,
// so a row cannot be divided among reducers. But with a row for each lane, the
// lanes would load from as many cache lines. So the reducers share only the
// loading. They hand the elements to each other, and then each of them runs all
// iterations:
//
//   for each round (Runs.h):
//     mine = x[row, own runs of this round]
//     for each run of the round, in order:
//       sum += each element of (shuffle mine from the reducer of that run)
//
// Reducers that are not in one subgroup pass the round through workgroup memory
// instead, between two barriers.
//
// Repeating the arithmetic costs little next to the loads if the reducers are
// few, and leaves each with the result, so that nothing has to be merged.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_RELAY_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_RELAY_H

#include "Compiler/Emit/Merger.h"
#include "Compiler/Emit/Skeletons/LoopNest.h"
#include "Compiler/Emit/Skeletons/Runs.h"
#include "ConvertToSPIRV/Compiler/Emit/KernelBuilder.h"

namespace mlir::tospirv {

/// Emits the loops of one reduction, `op`, in the kernel of `root`.
class Relay {
public:
  /// Returns the index of each loop of `op`, for an iteration within a row.
  using LoopsFn = function_ref<Indices(size_t row, ArrayRef<Index> iteration)>;

  Relay(KernelBuilder &kernel, Runs &runs, Merger &teams,
        linalg::GenericOp root, StrategyAttr strategy, linalg::GenericOp op,
        size_t numRows, LoopsFn getLoops);

  /// `body` gets all iterations over `sizes`, in order. When it asks the
  /// emitter for a relayed element, it gets the one that was handed on.
  void emit(ArrayRef<Index> sizes, Values &carried, LoopNest::Body body);

private:
  /// The elements of an input that one row of the tile reads in a round.
  struct Channel {
    OpOperand *input;
    size_t row;
    /// Their place in workgroup memory, if they pass through that.
    Value memory;
    Index start;
  };

  Indices getIndices(const Channel &channel, ArrayRef<Index> iteration);
  void shuffleRound(const Runs::Line &line, const Index &round, Values &carried,
                    LoopNest::Body body);
  void emitByShuffles(const Runs::Line &line, Values &carried,
                      LoopNest::Body body);
  void allocate(MutableArrayRef<Channel> ofInput, linalg::GenericOp root,
                StrategyAttr strategy);
  void send(const Runs::Line &line, const Index &round);
  void receive(const Runs::Line &line, const Index &round, Values &carried,
               LoopNest::Body body);

  KernelBuilder &kernel;
  IndexBuilder &math;
  Runs &runs;
  Merger &teams;
  linalg::GenericOp op;
  LoopsFn getLoops;
  Index reducer;
  /// `span` is the number of iterations in a round.
  int64_t numReducers, run, span;
  SmallVector<Channel, 2> channels;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_RELAY_H
