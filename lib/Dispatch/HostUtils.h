//===- HostUtils.h - Helpers shared by the Dispatch passes ------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_DISPATCH_HOSTUTILS_H
#define CONVERTTOSPIRV_LIB_DISPATCH_HOSTUTILS_H

#include "Dialect/Builders.h"
#include "Dialect/Shapes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// Whether the regions of `op` run on the device.
bool hasDeviceRegions(Operation *op);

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

/// Builds a test of each of `indices` against the size of `array`, and has
/// `read` run only if all hold. Otherwise its result is a fault of `cause`.
/// Returns the op that then stands for `read`.
Operation *guardRead(Operation *read, Operation *cause, Value array,
                     ValueRange indices);

/// Whether `type` is a memref in the memory of a workgroup; of an invocation.
bool isWorkgroupMemory(Type type);
bool isPrivateMemory(Type type);

/// Replaces each `tensor.dim` and `memref.dim` under `root` with what
/// `ShapeResolver` finds.
void resolveDims(Operation *root);

/// Returns the contents of `memref`, without a copy: they must not change while
/// the tensor is in use.
Value buildTensorView(OpBuilder &builder, Location loc, Value memref);

/// Returns a memref with the contents of `tensor`, for reading only.
Value buildMemRefView(OpBuilder &builder, Location loc, Value tensor);

/// Returns a tensor with the contents that `memref` has now.
Value buildSnapshot(OpBuilder &builder, Location loc, Value memref);

/// Returns a new memref with the contents of `tensor`.
Value buildWritableCopy(OpBuilder &builder, Location loc, Value tensor);

void buildStore(OpBuilder &builder, Location loc, Value tensor, Value memref);

/// Returns a view of `layout.base` of the given type.
Value buildView(OpBuilder &builder, Location loc, MemRefType type,
                const Layout &layout);

/// Whether `memref` has all the elements of its base, in the same order.
bool isWholeView(Value memref);

/// Fails the run unless `reshape` keeps the number of elements.
void buildReshapeCheck(OpBuilder &builder, Operation *reshape, ValueRange from,
                       ValueRange to);

/// Returns the type of a tensor with `sizes`, and the elements of `like`.
RankedTensorType getTensorType(ValueRange sizes, Value like);

/// Replaces a selection of one whole array with an `scf.if`.
void replaceWithBranch(arith::SelectOp select);

/// Whether `base` is known to be a whole array, and no alias of another.
bool isOwnStorage(Value base);

/// Whether two memrefs on the host may have elements in common.
bool mayAlias(Value lhs, Value rhs);

/// Replaces an op on memrefs with the same op on tensors, and stores of its
/// results. Returns the new op.
Operation *restateOnTensors(DestinationStyleOpInterface op);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_DISPATCH_HOSTUTILS_H
