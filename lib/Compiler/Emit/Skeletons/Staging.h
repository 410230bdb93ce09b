//===- Staging.h - Inputs in workgroup memory -------------------*- C++ -*-===//
//
// In a matmul, many invocations of a workgroup need the same input elements.
// With *staging*, the workgroup loads each of those once, into a table in
// workgroup memory. Strategy/StagedLayout.h introduces the terms. A whole
// reduction would not fit there, so it runs in slabs:
//
//   fetch and deposit the first slab, and wait at a barrier
//   for each whole slab:
//     fetch:    each invocation loads its share of the *next* slab
//     consume:  the arithmetic of this one, which hides the time of the loads
//     wait at a barrier, unless there are two buffers
//     deposit:  each stores its share in the tables, and waits at a barrier
//   if iterations are left: fetch, deposit and consume those
//
// Only that last part has to test for the end of the reduction.
//
// An element is placed by the iteration and the result that read it, not by its
// place in the input. So any indexing map works, and the inputs of a
// convolution look there like those of a matmul.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_STAGING_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_STAGING_H

#include "Compiler/Emit/Skeletons/ResultBlock.h"

namespace mlir::tospirv {

class Staging {
public:
  struct Slab {
    /// Its first iteration, along the flattened reduction loops.
    Index start;
    /// How many of its lines, from the first on, hold all its iterations, and
    /// the buffer that has them.
    Index length, buffer;
    /// Whether it is the part that is left after the whole slabs.
    bool isLast = false;
    /// If set, this emits the loads for the next slab, and must be called once.
    /// No loop may follow that call, or a driver would move the loads behind
    /// it.
    function_ref<void()> fetchNext = nullptr;
  };
  using Consumer = function_ref<void(const Slab &, Values &carried)>;

  /// Allocates the tables, and chooses the orders of `block` that suit the way
  /// in which the operands lie in memory. `grid` is for cooperative matrices.
  Staging(linalg::GenericOp root, const StagedLayout &layout,
          std::optional<MatrixGrid> grid, ResultBlock &block,
          KernelBuilder &kernel);

  /// Emits the loop over slabs, which ends with a barrier. `consume` emits the
  /// code for one. With `takesWords`, that code sums the products of whole
  /// words. The lines of a slab may then be in any order, and those past the
  /// end of the reduction hold zeros.
  void emitSlabs(Values &carried, bool takesWords, Consumer consume);

  /// Returns the indices of the reduction loops in the iteration `flat`.
  Indices getIteration(const Index &flat) {
    return math.delinearize(flat, sizes);
  }

  Value getMemory(size_t table) const { return fills[table].memory; }
  /// Returns the place in that memory of the word with `line` of `slot`.
  Index getAddress(size_t table, const Index &buffer, const Index &line,
                   const Index &slot);
  /// Returns the longest run of results along the first axis that can be stored
  /// at once.
  int64_t getStoredRun() const { return storedRun; }

private:
  /// How a table is filled. It is cut into *pieces* of a few slots in a few
  /// lines, which are dealt out to the invocations in turn.
  struct Fill {
    Value memory;
    int64_t firstWord = 0;
    /// Whether the input is contiguous from line to line, as a matmul's A is,
    /// or from slot to slot, as its B is.
    bool isAlongLines = false;
    /// The longest run in that direction that can be loaded at once.
    int64_t run = 1;
    /// If the input lies from slot to slot but is packed from line to line, the
    /// lines that come from one word.
    int64_t packedLines = 1;
    /// The size of a piece.
    int64_t slots = 1, lines = 1;
    /// How many pieces in a row belong to the same slots.
    int64_t stacked = 1;
    /// The slots in the order in which the pieces take them.
    Interleaving order;
    /// For scalar code, the words of padding after the lines of each piece.
    int64_t skew = 0;
  };
  /// A word on its way into a table.
  struct Fetched {
    Values elements;
    size_t table;
    Index line, slot;
  };
  /// Words by the condition under which this invocation stores them.
  using Fetches = llvm::MapVector<Value, SmallVector<Fetched, 0>>;

  void findDirection(const SlabTable &table, Fill &fill);
  void planForScalars();
  void planForMatrices();
  void cutIntoPieces(const SlabTable &table, Fill &fill);
  Value emitElement(size_t table, const Index &slot, const Index &iteration,
                    bool isLast);
  Fetches fetch(const Index &start, bool isLast);
  void deposit(const Fetches &fetches, const Index &buffer);
  void emitWholeSlabs(const Index &count, Values &carried, Consumer consume);

  linalg::GenericOp root;
  const StagedLayout &layout;
  std::optional<MatrixGrid> grid;
  ResultBlock &block;
  KernelBuilder &kernel;
  OpBuilder &builder;
  Location loc;
  IndexBuilder &math;

  SmallVector<unsigned> reductionLoops;
  /// The size of each reduction loop, and their product.
  Indices sizes;
  Index length;
  int64_t storedRun = 1;
  bool takesWords = false;
  /// The permutation from the lines of a slab to its iterations.
  Interleaving lineOrder;
  SmallVector<Fill, 2> fills;
};

/// Returns how many neighbouring positions along `dim` an invocation of scalar
/// code has, and so reads from a table at once.
int64_t countNeighbours(const BlockDim &dim);

/// If `builder` is in the body of a loop, asks the driver not to unroll that.
void keepRolled(OpBuilder &builder);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_STAGING_H
