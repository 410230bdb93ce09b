//===- HostOps.h - Telling host code from device code -----------*- C++ -*-===//
//
// Until kernels are outlined, one function holds the code of both sides. The
// regions of Linalg ops, of `gpu.launch` and of ops with the compiler's
// interfaces run on the device. Everything else, those ops themselves included,
// is a *host op*.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_IR_HOSTOPS_H
#define CONVERTTOSPIRV_LIB_COMPILER_IR_HOSTOPS_H

#include "mlir/IR/Operation.h"

namespace mlir::tospirv {

/// Whether the regions of `op` run on the device.
bool hasDeviceRegions(Operation *op);

/// Whether `op` is one of this dialect's public ops on tensors. One that has no
/// kernel of its own, such as a scatter, is expanded before kernels are formed.
bool isPublicTensorOp(Operation *op);

/// Whether each element of the results of `op` can be computed on its own,
/// through `ElementOpInterface`. Having the interface is not enough: a
/// `linalg.generic` has it even if it reduces.
bool hasIndependentElements(Operation *op);

/// Whether `op` must be computed by a kernel that is built around it, through
/// `KernelRootOpInterface`, as a reduction must.
bool needsOwnKernel(Operation *op);

/// Returns the ops under `root` that run on the host, each before those in it.
SmallVector<Operation *> getHostOps(Operation *root);

/// Returns the owner of `use` or, if that is device code, the host op around
/// it.
Operation *getHostUser(OpOperand &use);

/// Whether `root` or an op in it passes `test`.
bool contains(Operation *root, function_ref<bool(Operation *)> test);

/// Whether `op` is integer arithmetic that the host can do.
bool isHostArithmetic(Operation *op);

/// Whether `op` divides integers by its second operand.
bool isDivision(Operation *op);

/// Calls `verify` on `root` and each op in it, until it fails.
LogicalResult verifyEach(Operation *root,
                         function_ref<LogicalResult(Operation *)> verify);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_IR_HOSTOPS_H
