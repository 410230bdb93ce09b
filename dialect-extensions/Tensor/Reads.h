//===- Reads.h - Reads of tensors without tensors ---------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_TENSOR_READS_H
#define CONVERTTOSPIRV_TENSOR_READS_H

#include "mlir/IR/Operation.h"

namespace mlir::tospirv {

/// Replaces each `tensor.extract`, `tensor.dim` and `tensor.rank` in `root`
/// whose answer follows from the op that makes the tensor, and erases the
/// tensors that are then unused. Emits an error when it fails.
LogicalResult resolveTensorReads(Operation *root);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_TENSOR_READS_H
