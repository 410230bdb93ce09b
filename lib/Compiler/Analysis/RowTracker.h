//===- RowTracker.h - Follow rows through a kernel --------------*- C++ -*-===//
//
// A kernel is formed around one op, its *root*. If that is a reduction, a *row*
// is one iteration of its parallel loops: all the work for one of its results.
// Rows are computed independently of each other, so a consumer can join the
// kernel only if each of its elements needs the results of a single row:
//
//   max[i]  = reduce over j of x[i, j]    the root; i numbers its rows
//   y[i, j] = x[i, j] - max[i]            may join: needs row i alone
//   z[i, j] = max[i] - max[j]             may not: mixes two rows
//
// To tell these apart, this records which dimensions of each tensor select the
// row, and carries that through the indexing maps of each consumer.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_ROWTRACKER_H
#define CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_ROWTRACKER_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// Follows the rows of a kernel through the ops that consume its root.
class RowTracker {
public:
  /// Says which loops of an op, or dimensions of a tensor, select the row.
  struct RowMap {
    /// Rows are numbered by the root's parallel loops or, after a reshape, by
    /// the dimensions of its result. This is the op that numbers them.
    Operation *numbering;
    /// The loop or dimension for each coordinate of the row.
    SmallVector<unsigned> positions;

    bool operator==(const RowMap &) const = default;
  };

  explicit RowTracker(linalg::GenericOp root);

  /// Returns which loops of `op` select the row, or nothing if `op` mixes rows
  /// or uses no tracked tensor. The exception is a reduction that uses none: it
  /// is taken for a sibling of the root, with the same parallel loops.
  std::optional<RowMap> place(Operation *op) const;

  /// Tracks the results of an op that `place` accepted.
  void track(Operation *op, const RowMap &rowMap);

  /// Returns the row map of a tensor's dimensions, or null if not tracked.
  const RowMap *lookup(Value tensor) const;

  /// Whether `tensor` is tracked and has one element for each row.
  bool isPerRow(Value tensor) const;

  /// Returns the row map of the root's own loops.
  static RowMap placeRoot(linalg::GenericOp root);

private:
  Operation *root;
  DenseMap<Value, RowMap> tensors;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_ROWTRACKER_H
