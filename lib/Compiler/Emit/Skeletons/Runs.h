//===- Runs.h - Coalesced loops within a row --------------------*- C++ -*-===//
//
// A GPU is fastest if each lane accesses one aligned vector, and the next lane
// the next vector. So with the field `run`, a row is cut into *runs* of that
// many iterations, which its reducers take in turns. A reducer's tile is
// several runs, one in each *slot* of a *round*. With 4 reducers, runs of 2 and
// a tile of 4, the reducer for each of 23 iterations is:
//
//   0 0 1 1 2 2 3 3  0 0 1 1 2 2 3 3  0 0 1 1 2 2 - -  0
//   \--- slot 0 --/  \--- slot 1 --/  \--- slot 0 --/  edge
//   \----------- round 0 ----------/  \-- round 1 --/
//
// The iterations that are in no whole run are *edges*. If a row may start at an
// address that is not aligned, as when its length is odd or dynamic, the runs
// start at the first one that is. The iterations before that are edges too.
//
// If the length is static, a reducer that has no run left repeats the last one
// and drops the result, as reducer 3 does above. A row of one round then needs
// no loop and no branch, so each pass over it finds the elements that an
// earlier pass has computed. The row stays in registers.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_RUNS_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_RUNS_H

#include "Compiler/IR/Dialect.h"
#include "ConvertToSPIRV/Compiler/Emit/ControlFlow.h"
#include "ConvertToSPIRV/Compiler/Emit/Index.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// Emits the loops within a row for a strategy that has `run`.
class Runs {
public:
  /// Emits `iterations` as straight-line code, and updates the carried values.
  /// Unless `isOwned` is null, they must have no effect if it is false.
  using Body = function_ref<void(ArrayRef<Indices> iterations, Value isOwned,
                                 Values &carried)>;
  /// Returns the position in memory of the row's element at some indices.
  using Locator = std::function<Index(ArrayRef<Index>)>;

  /// This invocation is number `reducer`. Without `locate`, the runs start
  /// where the row does.
  Runs(IndexBuilder &math, linalg::GenericOp root, StrategyAttr strategy,
       Index reducer, Locator locate);

  /// Emits this reducer's share of the loops over `sizes`.
  void emit(ArrayRef<Index> sizes, Values &carried, Body body);

  /// The loops that the reducers share, as one of `length` iterations.
  struct Line {
    /// The indices of the loops around them, and their own sizes.
    Indices prefix, sizes;
    Index length;
  };
  /// Emits the loops over `sizes` that are not shared, with `inner` in them.
  void emitOuterLoops(ArrayRef<Index> sizes, Values &carried,
                      function_ref<void(const Line &, Values &)> inner);
  /// Returns the indices of all loops at a position in `line`.
  Indices getIteration(const Line &line, const Index &position);

private:
  void emitLine(const Line &line, Values &carried, Body body);
  void emitEdges(const Line &line, const Index &head, const Index &numRuns,
                 int64_t mostEdges, Values &carried, Body body);

  IndexBuilder &math;
  unsigned numShared;
  int64_t numReducers, run, numSlots;
  Index reducer;
  Locator locate;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_RUNS_H
