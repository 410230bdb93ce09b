//===- ScanOps.h - Running reductions ---------------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_IR_SCANOPS_H
#define CONVERTTOSPIRV_LIB_COMPILER_IR_SCANOPS_H

#include "Compiler/IR/Dialect.h"

#define GET_ATTRDEF_CLASSES
#include "Compiler/IR/ScanAttributes.h.inc"

#define GET_OP_CLASSES
#include "Compiler/IR/ScanOps.h.inc"

namespace mlir::tospirv {

/// A `tospirv.scan` or a `tospirv.scan_parts`, for code that takes either. The
/// members are named as in ScanOps.td.
struct Scan {
  explicit Scan(Operation *op);

  RankedTensorType getType() const {
    return cast<RankedTensorType>(inputs.front().getType());
  }
  Block &getMerge() const { return op->getRegion(0).front(); }

  /// Whether states may be merged in another grouping than one after another.
  bool mayRegroup() const;

  /// Returns the bytes of the widest element of a state.
  int64_t getElementBytes() const;

  /// Returns about how many rows share a cache line of `lineBytes`, as a power
  /// of two. That is 1 for a scan along the last dimension.
  int64_t countRowsInLine(int64_t lineBytes) const;

  Operation *op;
  ValueRange inputs, inits, carries;
  size_t dimension = 0;
  bool isExclusive = false, isReverse = false, givesTotals = false;
  /// Null if rows are scanned whole.
  Value granules;
  int64_t granule = 1;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_IR_SCANOPS_H
