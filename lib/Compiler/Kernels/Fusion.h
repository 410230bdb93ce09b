//===- Fusion.h - Which tensor ops share a kernel ---------------*- C++ -*-===//
//
// A kernel for each op would write every intermediate tensor to memory and read
// it back. Fusion avoids that in two directions. A *root* is an op that needs a
// kernel of its own, such as a reduction. Ops that use its results may join
// that kernel as *members*. An op whose elements are independent of one another
// may instead be a *producer*: it is never stored, and the kernel computes an
// element of it wherever it would have loaded one.
//
//   %t = transpose %a       a producer
//   %m = matmul %t, %b      the root, which is the first member
//   %y = relu %m            another member
//
// What an op costs, how it reads its operands and what may join it are asked
// through the interfaces of OpInterfaces.td.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_KERNELS_FUSION_H
#define CONVERTTOSPIRV_LIB_COMPILER_KERNELS_FUSION_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::tospirv {

/// The ops of one kernel.
struct FusionGroup {
  /// The op that starts the kernel, the ops that have joined it, and perhaps a
  /// store to a memref, in program order. The launch takes the place of the
  /// last.
  SetVector<Operation *> members;
  /// Ops whose elements are recomputed wherever the members read them. They may
  /// be in other groups too.
  SetVector<Operation *> producers;
};

/// A *fault* (Faults.h), such as a division by zero, is an error only if its
/// value has an effect, and a store is one. So an op that may fault must not be
/// stored if all its readers may discard the faulty elements, as a select does.
/// Returns such ops among `ops`; their readers recompute them, whatever that
/// costs.
DenseSet<Operation *> findDiscardedFaults(ArrayRef<Operation *> ops);

/// Groups the tensor computations of `function`. Puts a copy before each store
/// of a tensor to a memref, so that some kernel performs that store.
SmallVector<FusionGroup, 0> formFusionGroups(func::FuncOp function);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_KERNELS_FUSION_H
