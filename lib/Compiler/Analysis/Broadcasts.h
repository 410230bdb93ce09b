//===- Broadcasts.h - Broadcasts that depend on a size ----------*- C++ -*-===//
//
// PyTorch broadcasts a dimension if its size is 1. Where that size is dynamic,
// torch-mlir therefore writes a gather:
//
//   linalg.generic outs(%result) {
//     %i = select (%size == 1), 0, (linalg.index 1)
//     linalg.yield (tensor.extract %source[%i])
//   }
//
// That counts as one op on whole tensors, whose sizes the host checks.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_BROADCASTS_H
#define CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_BROADCASTS_H

#include "mlir/IR/Builders.h"

namespace mlir::tospirv {

/// An index of such a gather. It is the counter of `loop`, or 0 if there is
/// none or if `size` is 1.
struct BroadcastIndex {
  /// Builds whether `size` is 1.
  Value buildIsBroadcast(OpBuilder &builder, Location loc) const;
  /// Builds whether the index stays below `available`, in a generic whose loops
  /// have the sizes `loops`. It must have a `size`.
  Value buildIsInBounds(OpBuilder &builder, Location loc, ArrayRef<Value> loops,
                        Value available) const;

  std::optional<unsigned> loop;
  /// An integer from outside the generic, or null.
  Value size;
};

std::optional<BroadcastIndex> matchBroadcastIndex(Value index);

/// Whether `op` is a `tensor.extract` in a parallel generic that yields just
/// its result.
bool isYieldedGather(Operation *op);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_ANALYSIS_BROADCASTS_H
