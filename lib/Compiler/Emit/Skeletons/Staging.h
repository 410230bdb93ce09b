//===- Staging.h - Inputs in workgroup memory -------------------*- C++ -*-===//
//
// The root's reduction runs in *stages*, each a tile of its reduction loops.
// For a stage, the workgroup computes once each element of an input that
// several of its invocations need, and leaves it in workgroup memory. Elements
// are placed by the iteration that reads them, so any indexing works, and a
// convolution becomes a matmul there.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_STAGING_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_STAGING_H

#include "Compiler/Emit/Skeletons/Distribution.h"
#include "Compiler/Emit/Skeletons/LoopNest.h"
#include "Compiler/Strategy/WorkgroupLayout.h"
#include "ConvertToSPIRV/Compiler/Emit/ControlFlow.h"
#include "ConvertToSPIRV/Compiler/Emit/ElementEmitter.h"
#include "ConvertToSPIRV/Compiler/Emit/Index.h"
#include "ConvertToSPIRV/Compiler/Emit/Workgroup.h"

namespace mlir::tospirv {

class Staging {
public:
  struct Stage {
    /// The first iteration of each reduction loop.
    Indices start;
    /// The first line in workgroup memory.
    Index line;
  };

  Staging(OpBuilder &builder, Location loc, IndexBuilder &math,
          ElementEmitter &elements, Distribution &distribution,
          Workgroup &workgroup, linalg::GenericOp root, StrategyAttr strategy);

  /// Emits the loop over stages, in which `consume` finds the inputs in place.
  /// With cooperative matrices, lines past the end of a loop hold zeros.
  void emitStages(Values &carried,
                  function_ref<void(const Stage &, Values &)> consume);

  /// Emits the reduction loops, in which `body` finds the staged elements of
  /// `rows` bound.
  void emitLoops(ArrayRef<Row> rows, Values &carried, LoopNest::Body body);

  ArrayRef<StagedInput> getInputs() const { return inputs; }
  Value getMemory(size_t input) const { return memories[input]; }
  /// Returns the slot that one of this invocation's rows reads.
  Index getSlot(const StagedInput &input, const Row &row);

private:
  /// An element on its way into workgroup memory.
  struct Fetched {
    Value element, memory;
    Index line, slot;
    int64_t stride;
  };
  /// By the condition under which this invocation is the one to store them.
  using Fetches = llvm::MapVector<Value, SmallVector<Fetched, 0>>;

  Indices getLoops(ArrayRef<Index> row, ArrayRef<Index> iteration) const;
  Indices getStart(const Index &stage);
  Value emitElement(const StagedInput &input, const Index &slot,
                    ArrayRef<Index> start, const Index &line);
  Fetches fetch(const Index &stage);
  void deposit(const Fetches &fetches, const Index &firstLine);
  void bind(const Row &row, const Stage &stage, ArrayRef<Index> offsets);

  OpBuilder &builder;
  Location loc;
  IndexBuilder &math;
  ElementEmitter &elements;
  Distribution &distribution;
  Workgroup &workgroup;
  linalg::GenericOp root;
  StrategyAttr strategy;

  SmallVector<StagedInput, 2> inputs;
  Values memories;
  int64_t depth;
  /// The invocations along each axis, slowest first.
  Indices axisSizes;
  /// For each reduction loop: its size, its tile, and the number of those.
  Indices sizes, tile, counts;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_STAGING_H
