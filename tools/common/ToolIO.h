//===- ToolIO.h - Files and errors of the MLIR tools ------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_TOOLS_COMMON_TOOLIO_H
#define CONVERTTOSPIRV_TOOLS_COMMON_TOOLIO_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::tospirv {

/// Prints an error that has no place in a program.
LogicalResult reportError(const Twine &message);

/// Makes the limits on memory and file size end the tool as other errors do.
void reportLimitsAsErrors();

/// Returns MLIR text or bytecode that is safe to parse, or null after an error.
std::unique_ptr<llvm::MemoryBuffer> readProgram(StringRef path);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_TOOLS_COMMON_TOOLIO_H
