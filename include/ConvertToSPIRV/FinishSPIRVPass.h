//===- FinishSPIRVPass.h - Make SPIR-V modules ready to run -----*- C++ -*-===//

#ifndef CONVERTTOSPIRV_FINISHSPIRVPASS_H
#define CONVERTTOSPIRV_FINISHSPIRVPASS_H

#include "mlir/Pass/Pass.h"

#include <memory>

namespace mlir::tospirv {

struct FinishSPIRVPassOptions {
  /// Serialize each module and check it with SPIRV-Tools. Turn this off only
  /// where a later step does the same.
  bool validate = true;
  /// Mark each module, so that this project's serializer gives its binary the
  /// names and the source lines that its locations have.
  bool debugInfo = false;
};

/// Creates `finish-spirv`, which makes each `spirv.module` inside any op ready
/// to serialize and run. It turns kernels into entry points and their arguments
/// into variables, keeps the driver from folding floats, declares the least
/// version, capabilities and extensions that the module needs, and validates
/// it.
std::unique_ptr<Pass>
createFinishSPIRVPass(const FinishSPIRVPassOptions &options = {});

/// Makes `finish-spirv` available to textual pipelines.
void registerFinishSPIRVPass();

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_FINISHSPIRVPASS_H
