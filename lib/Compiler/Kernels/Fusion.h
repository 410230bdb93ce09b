//===- Fusion.h - Which tensor ops share a kernel ---------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_KERNELS_FUSION_H
#define CONVERTTOSPIRV_LIB_COMPILER_KERNELS_FUSION_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::tospirv {

/// The ops of one kernel.
struct FusionGroup {
  /// A generic, the consumers of its rows, and perhaps a store to a memref, in
  /// program order. The kernel takes the place of the last.
  SetVector<Operation *> members;
  /// Ops whose elements are recomputed wherever the members read them. They may
  /// be in other groups too.
  SetVector<Operation *> producers;
};

/// Groups the tensor computations of `function`. Adds a copy wherever a tensor
/// is needed in memory that no generic would write.
SmallVector<FusionGroup, 0> formFusionGroups(func::FuncOp function);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_KERNELS_FUSION_H
