//===- ToolIO.h - Files and errors of the MLIR tools ------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_TOOLS_COMMON_TOOLIO_H
#define CONVERTTOSPIRV_TOOLS_COMMON_TOOLIO_H

#include "mlir/IR/DialectRegistry.h"
#include "mlir/Support/LLVM.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::tospirv {

/// Prints an error that has no source location, and returns failure.
LogicalResult reportError(const Twine &message);

/// Makes running out of memory, or over the limit on a file's size, end the
/// tool with a message and status 1. By default each would end it with a
/// signal.
void reportLimitsAsErrors();

/// Reads MLIR text or bytecode, and passes it through `prepareSource`. Prints
/// an error and returns null if either fails.
std::unique_ptr<llvm::MemoryBuffer> readProgram(StringRef path);

/// Adds the dialects of each plugin to `registry`. Prints an error if one
/// cannot be loaded.
LogicalResult loadDialectPlugins(ArrayRef<std::string> paths,
                                 DialectRegistry &registry);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_TOOLS_COMMON_TOOLIO_H
