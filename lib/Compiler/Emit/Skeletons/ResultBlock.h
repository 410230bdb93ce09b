//===- ResultBlock.h - The results of one staged workgroup ------*- C++ -*-===//
//
// A workgroup of a staged kernel computes a block of consecutive results along
// each dimension (Strategy/StagedLayout.h). This file says where the block is,
// and in which order workgroup memory holds its parts.
//
// Buffers and workgroup memory want different orders. An invocation reads four
// neighbouring slots of a table in one access, and so computes those four
// results. But if the rows of a buffer are not aligned, it can store only one
// result at a time, and then neighbouring lanes should have neighbouring ones.
// So a *position* in a table need not be the *offset* in the block that it
// stands for. With a block of 8 and two invocations:
//
//                                 invocation 0    invocation 1
//   position                      0  1  2  3      4  5  6  7
//   offset, in aligned rows       0  1  2  3      4  5  6  7
//   offset, in unaligned rows     0  2  4  6      1  3  5  7
//
// The last block may reach past the end. Every invocation must reach each
// barrier, so it repeats the last results there, but does not *own* them.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_RESULTBLOCK_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_RESULTBLOCK_H

#include "Compiler/Emit/Skeletons/Epilogue.h"
#include "Compiler/Strategy/StagedLayout.h"
#include "ConvertToSPIRV/Compiler/Emit/KernelBuilder.h"

namespace mlir::tospirv {

/// A permutation of indices. It views them as matrices of `rows` x `columns`
/// runs of `run` indices, one after another, and transposes each matrix.
struct Interleaving {
  int64_t rows = 1, columns = 1, run = 1;

  Index apply(IndexBuilder &math, const Index &index) const;
  Interleaving invert() const { return {columns, rows, run}; }
};

class ResultBlock {
public:
  /// Launches a workgroup for each block.
  ResultBlock(linalg::GenericOp root, const StagedLayout &layout,
              KernelBuilder &kernel);

  /// Sets the permutation from the positions along `dim` to its offsets.
  void setOrder(unsigned dim, Interleaving order) { dims[dim].order = order; }
  Interleaving getOrder(unsigned dim) const { return dims[dim].order; }

  /// Returns the indices of the parallel loops at a position along each
  /// dimension.
  Indices getIndices(ArrayRef<Index> positions);
  ResultPlace getPlace(ArrayRef<Index> positions);

  /// Sets the entries of `positions` for the dimensions of `table` to those
  /// that `slot` stands for.
  void placeSlot(const SlabTable &table, const Index &slot,
                 MutableArrayRef<Index> positions);
  /// Returns the slot of `table` that the result at `positions` reads.
  Index getSlot(const SlabTable &table, ArrayRef<Index> positions);

private:
  struct Dim {
    /// The size of each of its loops, and their product.
    Indices sizes;
    Index size;
    /// The first iteration of the block.
    Index start;
    Interleaving order;
  };

  Index getFlatIndex(const Dim &dim, const Index &position);
  Indices getExtents(const SlabTable &table) const;

  linalg::GenericOp root;
  const StagedLayout &layout;
  IndexBuilder &math;
  SmallVector<Dim, 4> dims;
};

/// An index that may be past the end of a loop of `size`. Clamping or testing
/// each one would hide that neighbours are consecutive, and keep their accesses
/// from being merged. So these two treat aligned runs as a whole, of at most
/// `maxRun` indices and of a length that divides the size.
Index clampInRuns(IndexBuilder &math, const Index &index, const Index &size,
                  int64_t maxRun);
Value isBelowInRuns(IndexBuilder &math, const Index &index, const Index &size,
                    int64_t maxRun);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_RESULTBLOCK_H
