//===- StagedLayout.h - The workgroup memory of a staged kernel -*- C++ -*-===//
//
// With `staging`, a workgroup copies the inputs that its invocations have in
// common to workgroup memory. The check of a strategy, the estimate of its time
// and the code that applies it must agree on what is kept there, so all get it
// from here.
//
// The op is viewed as a matmul, whatever its indexing maps. The loops of each
// axis are flattened into one *dimension*, of which a workgroup computes a
// consecutive part, its *block*. The reduction loops are flattened too, and run
// one *slab* of consecutive iterations at a time. For each staged input,
// workgroup memory holds a *table* with a *line* for each iteration of the
// slab, and a *slot* for each element that the block reads in an iteration. For
// a block of 64 x 32 results of C[m, n] += A[m, k] * B[k, n], and slabs of 8:
//
//   A: 8 lines of 64 slots    (line, slot) has A[m0 + slot, k0 + line]
//   B: 8 lines of 32 slots    (line, slot) has B[k0 + line, n0 + slot]
//
// A table consists of *words*. Halves and bytes are packed into words of 32
// bits, which needs no feature of the device: a word has successive lines of
// one slot. Words are ordered so that those who read them can take four at
// once. Scalar code reads several slots of a line, and a cooperative matrix
// several lines of a slot.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_STAGEDLAYOUT_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_STAGEDLAYOUT_H

#include "Compiler/IR/Dialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

#include <array>
#include <optional>

namespace mlir::tospirv {

/// The words in the widest access of a GPU. Padding comes in this unit, so that
/// it does not spoil the alignment of such accesses.
constexpr int64_t kWordsPerAccess = 4;

/// The loops of an axis, or one parallel loop that is on no axis.
struct BlockDim {
  SmallVector<unsigned, 4> loops;
  /// The invocations along it, and how many iterations each computes.
  int64_t invocations, tile;

  int64_t getExtent() const { return invocations * tile; }
};

/// The table of one input.
struct SlabTable {
  OpOperand *operand;
  /// The dimensions along which the input varies within a block. A slot is a
  /// row-major position under their extents.
  SmallVector<unsigned, 2> dims;
  int64_t numSlots;
  Type wordType;
  int64_t linesPerWord;
  /// The size of one buffer, with its padding.
  int64_t numWords;
};

/// How the subgroups of a workgroup share its cooperative matrices. Each array
/// has an entry for the rows of the result, and one for its columns.
struct MatrixGrid {
  /// The table whose slots those are.
  std::array<unsigned, 2> tables;
  /// The subgroups form a grid of this size.
  std::array<int64_t, 2> subgroups;
  /// The slots of each subgroup, which are whole matrices.
  std::array<int64_t, 2> share;
  /// A subgroup hands its sums to its lanes one *strip* at a time, which is one
  /// row of its matrices. These are the words between the rows of a strip, and
  /// in all of it.
  int64_t stripStride, stripWords;
};

struct StagedLayout {
  /// The `tile` and the `axes` of `strategy` must be valid.
  StagedLayout(linalg::GenericOp root, StrategyAttr strategy);

  /// Returns the grid that takes the fewest loads, or nothing if none gives
  /// each subgroup the same number of whole matrices. There must be two tables.
  std::optional<MatrixGrid> arrangeMatrices(int64_t subgroupSize) const;

  /// Returns the words in the one array that a kernel with matrices has. It
  /// holds the tables at first, and the strips once those are no longer needed.
  int64_t countWords(const MatrixGrid &grid) const;
  /// These return the workgroup memory of a kernel with matrices, and of one
  /// without.
  int64_t countMatrixBytes(const MatrixGrid &grid) const;
  int64_t countTableBytes() const;

  /// Whether scalar code multiplies whole words of the tables, by dot-product
  /// instructions.
  bool usesDotProducts(linalg::GenericOp root,
                       const TargetDescription &target) const;

  StrategyAttr strategy;
  /// The slowest-varying first, so the first axis is the last.
  SmallVector<BlockDim, 4> dims;
  /// The iterations in a slab.
  int64_t depth = 1;
  /// One for each input that varies along a reduction loop, and is the same for
  /// several invocations.
  SmallVector<SlabTable, 2> tables;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_STAGEDLAYOUT_H
