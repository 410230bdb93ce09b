//===- KernelArguments.h - The memrefs that a kernel is given ---*- C++ -*-===//

#ifndef CONVERTTOSPIRV_MEMREF_KERNELARGUMENTS_H
#define CONVERTTOSPIRV_MEMREF_KERNELARGUMENTS_H

#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"

namespace mlir::tospirv {

/// Whether `type` is a memref in memory that a host cannot provide: private
/// memory, or the workgroup memory of a shader.
bool isOwnedByKernel(Type type, const spirv::TargetEnv &targetEnv);

/// Whether the code that uses `memref` needs a size, a stride or an offset of
/// it that neither its type nor a view on the way states.
bool needsDynamicLayout(TypedValue<MemRefType> memref);

/// Gives the kernels in `root` the ABI of docs/kernel-abi.md: their arguments
/// get the dynamic sizes, strides and offsets that they need, and those in
/// memory that the kernel owns become allocations.
LogicalResult lowerKernelArguments(Operation *root,
                                   const spirv::TargetEnv &targetEnv);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_MEMREF_KERNELARGUMENTS_H
