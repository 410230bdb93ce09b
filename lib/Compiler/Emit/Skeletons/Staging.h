//===- Staging.h - Inputs in workgroup memory -------------------*- C++ -*-===//
//
// In a matmul, many invocations of a workgroup need the same input elements.
// With *staging*, the workgroup loads each of those once, into workgroup
// memory. A whole reduction would not fit there, so it runs in *slabs*, each a
// tile of the reduction loops:
//
//   for each slab:
//     fetch:    each invocation computes a share of the slab's elements,
//     deposit:  stores them in workgroup memory, and waits at a barrier;
//     consume:  each runs the slab's iterations for its own rows,
//     and waits at a barrier, before the memory is overwritten
//
// Strategy/WorkgroupLayout.h describes the *lines* and *slots* of that memory.
// An element is placed by the iteration and the row that read it, not by its
// place in the input. So any indexing map works, and the inputs of a
// convolution look there like those of a matmul.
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
  struct Slab {
    /// The first iteration of each reduction loop.
    Indices start;
    /// Its first line in workgroup memory, which selects one of the buffers.
    Index line;
  };

  Staging(OpBuilder &builder, Location loc, IndexBuilder &math,
          ElementEmitter &elements, Distribution &distribution,
          Workgroup &workgroup, linalg::GenericOp root, StrategyAttr strategy);

  /// Emits the loop over slabs. `consume` emits the code for one, whose inputs
  /// are then in workgroup memory. With cooperative matrices, which always take
  /// whole slabs, the lines past the end of a loop hold zeros.
  void emitSlabs(Values &carried,
                 function_ref<void(const Slab &, Values &)> consume);

  /// Emits the reduction loops as scalar code. When `body` asks the emitter for
  /// a staged element of one of `rows`, it gets that from workgroup memory.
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
  /// Elements by the condition under which this invocation stores them.
  using Fetches = llvm::MapVector<Value, SmallVector<Fetched, 0>>;

  Indices getLoops(ArrayRef<Index> row, ArrayRef<Index> iteration) const;
  Indices getStart(const Index &slab);
  Value emitElement(const StagedInput &input, const Index &slot,
                    ArrayRef<Index> start, const Index &line);
  Fetches fetch(const Index &slab);
  void deposit(const Fetches &fetches, const Index &firstLine);
  void bind(const Row &row, const Slab &slab, ArrayRef<Index> offsets);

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
  /// The iterations in a slab.
  int64_t depth;
  /// The invocations along each axis, slowest first.
  Indices axisSizes;
  /// For each reduction loop: its size, its tile, and the number of those.
  Indices sizes, tile, counts;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_STAGING_H
