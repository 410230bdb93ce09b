//===- HostOps.h - Telling host code from device code -----------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_IR_HOSTOPS_H
#define CONVERTTOSPIRV_LIB_COMPILER_IR_HOSTOPS_H

#include "mlir/IR/Operation.h"

namespace mlir::tospirv {

/// Whether the regions of `op` run on the device.
bool hasDeviceRegions(Operation *op);

/// Whether `op` has the element interface, and is of the kind that it is for.
bool hasIndependentElements(Operation *op);

/// Whether `op` has the kernel-root interface, and is of the kind that it is
/// for.
bool needsOwnKernel(Operation *op);

/// Returns the ops under `root` that run on the host, each before those in it.
SmallVector<Operation *> getHostOps(Operation *root);

/// Returns the op on the host that `use` is in.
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
