//===- LoopNest.h - The loops within a row ----------------------*- C++ -*-===//
//
// A strategy may unroll the loops within a row, and may share the last of them
// among several invocations, the *reducers*. A loop becomes *rounds*, in which
// each reducer takes one unrolled run of iterations, and then a remainder. With
// an unrolling of 4 and 2 reducers, a loop of 19 is, for reducer s:
//
//   for round in 0, 1:
//     body(8 * round + 4 * s + {0, 1, 2, 3})
//   body(16 + s)
//   if s < 1: body(18 + s)
//
// If the size is dynamic, the remainder is a second loop. If it is known to be
// short, there are only branches, with 4, 2 and 1 iterations.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_LOOPNEST_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_LOOPNEST_H

#include "ConvertToSPIRV/Compiler/Emit/ControlFlow.h"
#include "ConvertToSPIRV/Compiler/Emit/Index.h"

namespace mlir::tospirv {

/// Emits `update`, which changes `carried`, under `condition`. Where that does
/// not hold, the values stay as they are.
void emitGuarded(IndexBuilder &math, Value condition, Values &carried,
                 function_ref<void()> update);

/// Emits unrolled sequential loops that carry values. An invocation sees its
/// iterations in their original order.
class LoopNest {
public:
  /// Emits `iterations` as straight-line code, and updates the carried values.
  /// Each iteration is an index for each loop.
  using Body =
      function_ref<void(ArrayRef<Indices> iterations, Values &carried)>;

  /// The last loop is shared among `numReducers` invocations, of which this one
  /// is number `reducer`.
  LoopNest(IndexBuilder &math, ArrayRef<int64_t> unrolling, int64_t numReducers,
           Index reducer)
      : math(math), unrolling(unrolling), numReducers(numReducers),
        reducer(std::move(reducer)) {}

  void emit(ArrayRef<Index> sizes, Values &carried, Body body);

private:
  void emitLoops(ArrayRef<Index> sizes, ArrayRef<Indices> prefixes,
                 Values &carried, Body body);
  void emitLoop(ArrayRef<Index> sizes, const Indices &prefix, Values &carried,
                Body body);

  IndexBuilder &math;
  SmallVector<int64_t> unrolling;
  int64_t numReducers;
  Index reducer;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_LOOPNEST_H
