//===- KernelBinary.h - Checks on a kernel's SPIR-V -------------*- C++ -*-===//
//
// Drivers crash on invalid SPIR-V. The compiler has validated each kernel, so
// these checks look only for damage since.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_KERNELBINARY_H
#define CONVERTTOSPIRV_LIB_RUNTIME_KERNELBINARY_H

#include "Bundle/Manifest.h"

namespace mlir::tospirv::runtime {

/// Returns the words of `bytes`, or fails if they cannot be `kernel`'s binary.
std::vector<uint32_t> decodeKernel(const bundle::Kernel &kernel,
                                   const std::string &bytes);

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_KERNELBINARY_H
