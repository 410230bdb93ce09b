//===- Arrays.h - Copies and choices of whole arrays ------------*- C++ -*-===//
//
// Rewrites on whole arrays, which are tensors or memrefs, that several stages
// need. Kernels are formed from ops on tensors, and a tensor must never change,
// so most of these decide where going between the two needs a copy.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_REWRITES_ARRAYS_H
#define CONVERTTOSPIRV_LIB_COMPILER_REWRITES_ARRAYS_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"

namespace mlir::tospirv {

/// Returns a tensor with a copy of what `memref` holds now. Later writes to
/// `memref` do not affect it.
Value buildSnapshot(OpBuilder &builder, Location loc, Value memref);

/// Returns a tensor with the contents of `tensor`, in storage of its own. It is
/// computed here, and not fused into the kernels that read it.
Value buildStoredCopy(OpBuilder &builder, Location loc, Value tensor);

/// Returns a new memref with the contents of `tensor`.
Value buildWritableCopy(OpBuilder &builder, Location loc, Value tensor);

/// Returns the sizes of the result of a reshape, whose type is `type`. Those
/// that are dynamic are read from `shape`, a tensor or a memref of integers.
SmallVector<Value> readSizes(OpBuilder &builder, Location loc, ShapedType type,
                             Value shape);

/// Replaces `select`, which chooses one of two whole arrays, with an `scf.if`.
/// The ops that compute a tensor for only one side move into that side.
void replaceWithBranch(arith::SelectOp select);

/// Replaces an op on memrefs with the same op on tensors, and stores of its
/// results. Returns the new op.
///
///   linalg.exp ins(%a) outs(%b)
///     =>
///   %ta = tospirv.as_tensor %a
///   %tb = tospirv.as_tensor %b
///   %r = linalg.exp ins(%ta) outs(%tb)
///   bufferization.materialize_in_destination %r in writable %b
///
/// An operand is copied first if the stores could change it while it is read.
Operation *restateOnTensors(RewriterBase &rewriter,
                            DestinationStyleOpInterface op);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_REWRITES_ARRAYS_H
