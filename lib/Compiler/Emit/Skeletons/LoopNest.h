//===- LoopNest.h - The loops within a row ----------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_LOOPNEST_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_LOOPNEST_H

#include "ConvertToSPIRV/Compiler/Emit/ControlFlow.h"
#include "ConvertToSPIRV/Compiler/Emit/Index.h"

namespace mlir::tospirv {

/// Emits unrolled sequential loops that carry values. An invocation sees its
/// iterations in their original order.
class LoopNest {
public:
  /// Takes the iterations of one stretch of straight-line code, and updates the
  /// carried values.
  using Body =
      function_ref<void(ArrayRef<Indices> iterations, Values &carried)>;

  /// The last loop is shared among `numSharers` invocations, of which this one
  /// is number `sharer`.
  LoopNest(OpBuilder &builder, Location loc, IndexBuilder &math,
           ArrayRef<int64_t> unrolling, int64_t numSharers, Index sharer)
      : builder(builder), loc(loc), math(math), unrolling(unrolling),
        numSharers(numSharers), sharer(std::move(sharer)) {}

  void emit(ArrayRef<Index> sizes, Values &carried, Body body);

private:
  void emitLoops(ArrayRef<Index> sizes, ArrayRef<Indices> prefixes,
                 Values &carried, Body body);
  void emitLoop(ArrayRef<Index> sizes, const Indices &prefix, Values &carried,
                Body body);

  OpBuilder &builder;
  Location loc;
  IndexBuilder &math;
  SmallVector<int64_t> unrolling;
  int64_t numSharers;
  Index sharer;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_LOOPNEST_H
