//===- Pipeline.h - The order of all passes ---------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_PIPELINE_H
#define CONVERTTOSPIRV_LIB_COMPILER_PIPELINE_H

#include "ConvertToSPIRV/Compiler.h"

namespace mlir::tospirv {

/// Adds all passes that follow the choice of a target. Without `validate`, the
/// SPIR-V is left for the caller to validate. Fails if `options.addPasses`
/// does.
LogicalResult buildCompilationPipeline(OpPassManager &pm,
                                       const CompileOptions &options,
                                       bool validate);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_PIPELINE_H
