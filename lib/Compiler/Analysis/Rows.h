//===- Rows.h - Follow rows through a kernel --------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_ROWS_H
#define CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_ROWS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// Follows the *rows* of a kernel through the ops that consume its root. A row
/// is one iteration of the root's parallel loops. An op belongs in the root's
/// kernel if what it needs from one row never comes from another.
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

  /// Returns the row map of the loops of `op`, or nothing if it mixes rows or
  /// uses none. A reduction that uses none is taken to have the root's loops.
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

#endif // CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_ROWS_H
