//===- Arrays.h - Copies and choices of whole arrays ------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_REWRITES_ARRAYS_H
#define CONVERTTOSPIRV_LIB_COMPILER_REWRITES_ARRAYS_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"

namespace mlir::tospirv {

/// Returns a tensor with the contents that `memref` has now.
Value buildSnapshot(OpBuilder &builder, Location loc, Value memref);

/// Returns a new memref with the contents of `tensor`.
Value buildWritableCopy(OpBuilder &builder, Location loc, Value tensor);

/// Replaces a selection of one whole array with an `scf.if`.
void replaceWithBranch(arith::SelectOp select);

/// Replaces an op on memrefs with the same op on tensors, and stores of its
/// results. Returns the new op.
Operation *restateOnTensors(RewriterBase &rewriter,
                            DestinationStyleOpInterface op);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_REWRITES_ARRAYS_H
