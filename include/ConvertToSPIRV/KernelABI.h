//===- KernelABI.h - Attributes for the arguments of kernels ----*- C++ -*-===//

#ifndef CONVERTTOSPIRV_KERNELABI_H
#define CONVERTTOSPIRV_KERNELABI_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringRef.h"

namespace mlir::tospirv {

/// On a kernel: its host supplies no dynamic sizes, strides or offsets as
/// docs/kernel-abi.md describes, so it is an error for the code to need one.
inline constexpr StringLiteral kPointersOnlyAttrName = "tospirv.pointers_only";

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_KERNELABI_H
