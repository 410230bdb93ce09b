//===- Pipeline.h - The order of all passes ---------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_PIPELINE_H
#define CONVERTTOSPIRV_LIB_COMPILER_PIPELINE_H

#include "Compiler/Strategy/Passes.h"

namespace mlir::tospirv {

/// Adds all of `linalg-to-spirv` that follows the choice of a target.
void buildCompilationPipeline(OpPassManager &pm,
                              const SelectStrategyPassOptions &strategies,
                              bool validate);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_PIPELINE_H
