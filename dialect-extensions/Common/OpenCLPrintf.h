//===- OpenCLPrintf.h - Printing in an OpenCL kernel ------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_DIALECT_EXTENSIONS_COMMON_OPENCLPRINTF_H
#define CONVERTTOSPIRV_DIALECT_EXTENSIONS_COMMON_OPENCLPRINTF_H

#include "Common/Printing.h"

namespace mlir::tospirv {

/// Returns why an OpenCL kernel cannot print in place of `op`, with the values
/// of its operands. Empty if it can.
std::string explainNoOpenCLPrintf(Operation *op,
                                  const spirv::TargetEnv &targetEnv);

/// Builds a call of OpenCL's `printf`, and adds its format to the module. It
/// may create ops of `arith`.
void buildOpenCLPrintf(OpBuilder &builder, Location loc, Printout printout,
                       const spirv::TargetEnv &targetEnv);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_DIALECT_EXTENSIONS_COMMON_OPENCLPRINTF_H
