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
};

/// Creates `finish-spirv`, which gives every `spirv.module` inside any op its
/// entry points, interface variables and least requirements, and validates it.
std::unique_ptr<Pass>
createFinishSPIRVPass(const FinishSPIRVPassOptions &options = {});

/// Makes `finish-spirv` available to textual pipelines.
void registerFinishSPIRVPass();

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_FINISHSPIRVPASS_H
