//===- Transposition.h - A block and its tables -----------------*- C++ -*-===//
//
// If an input lies in memory in another order than the result, lanes that are
// neighbours in one are far apart in the other. So under `#tospirv.transpose` a
// workgroup passes over its *block* of iterations twice, each time in the order
// of the array that it accesses, with a *table* in workgroup memory in between:
//
//   lane l of a subgroup:   table[j][l] = in[j0 + j, i0 + l]
//                           barrier
//                           out[i0 + i, j0 + l] = table[l][i]
//
// Workgroup memory has 32 *banks*, to which its words belong in turn, and lanes
// that access different words of one bank take turns. With lines of 32 words,
// all of `table[l][i]` would be in one bank. So a table is padded.
//
// The check of a strategy, its estimate and its code all get the layout here.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_TRANSPOSITION_H
#define CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_TRANSPOSITION_H

#include "Compiler/Strategy/Elementwise.h"
#include "Compiler/Strategy/Workload.h"

namespace mlir::tospirv {

/// One pass over a block. Its iterations are numbered in `order`, and cut into
/// runs of `length`, which neighbouring invocations take. A run stays within
/// the last loop, and lies either wholly before that loop's end or wholly
/// beyond.
struct BlockPass {
  LoopOrder order;
  int64_t length = 1, numRuns = 1;
};

/// A source, and how it lies in memory.
struct OrderedSource {
  Source source;
  SmallVector<ArrayAccess, 1> accesses;
  /// The loops that index it. This is empty if it cannot have a table.
  LoopOrder order;
};

SmallVector<OrderedSource, 2> findOrderedSources(linalg::GenericOp root,
                                                 const Workload &kernel);

/// The elements of one source that a block reads, in the order of `fill`.
struct Table {
  OrderedSource input;
  BlockPass fill;
  Type wordType;
  /// Narrow elements share a word if one invocation has them all.
  int64_t elementsPerWord = 1;
  /// The words without padding.
  int64_t numWords = 0;
};

/// `words` unused words follow each `period` words of a table.
struct Padding {
  int64_t period, words;
};

struct Transposition {
  /// `block` must be positive, with a product that does not overflow.
  Transposition(linalg::GenericOp root, const Workload &kernel,
                ArrayRef<OrderedSource> sources, ArrayRef<int64_t> block,
                int64_t invocations);

  /// Returns the most bytes that the tables take, however they are padded.
  int64_t getMemoryBound() const;
  /// Returns the paddings of `table` that give the fewest bank conflicts.
  SmallVector<Padding, 3> choosePadding(const Table &table) const;
  /// Returns the distance in `table`, in elements, between iterations that are
  /// neighbours along each loop.
  SmallVector<int64_t> getPitches(const Table &table) const;

  /// The strategy's block, but no longer than any static loop.
  SmallVector<int64_t> block;
  /// The pass that computes and stores the results.
  BlockPass drain;
  SmallVector<Table, 1> tables;
};

/// Returns why `strategy` does not fit `root` on `target`, if it does not.
std::optional<std::string> findStrategyProblem(linalg::GenericOp root,
                                               TransposeAttr strategy,
                                               const TargetDescription &target);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_STRATEGY_TRANSPOSITION_H
