//===- SerializeKernel.h - A kernel's file ----------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_BACKENDS_SERIALIZEKERNEL_H
#define CONVERTTOSPIRV_LIB_COMPILER_BACKENDS_SERIALIZEKERNEL_H

#include "Bundle/Manifest.h"
#include "Compiler/IR/Dialect.h"

namespace mlir::tospirv {

/// Validates the SPIR-V of `kernel`, and has its back end make a file of that.
/// Returns the contents, and fills in what `entry` says of the file.
FailureOr<std::string> serializeKernel(KernelOp kernel, bundle::Kernel &entry);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_BACKENDS_SERIALIZEKERNEL_H
