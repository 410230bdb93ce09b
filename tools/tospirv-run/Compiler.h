//===- Compiler.h - Calls tospirv-compile -----------------------*- C++ -*-===//
//
// The compiler is another process, so that tospirv-run links no LLVM.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_COMPILER_H
#define CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_COMPILER_H

#include <string>
#include <vector>

namespace mlir::tospirv::runtime {

/// Runs the tospirv-compile that is beside this program, or else on the PATH.
/// It shares this process's standard streams.
void runCompiler(std::vector<std::string> arguments);

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_COMPILER_H
