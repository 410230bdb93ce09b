//===- ConvertToSPIRVPass.h - The generic pass ------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_CONVERTTOSPIRVPASS_H
#define CONVERTTOSPIRV_CONVERTTOSPIRVPASS_H

#include "mlir/Pass/Pass.h"

#include <memory>
#include <string>

namespace mlir {

struct ConvertToSPIRVPassOptions {
  /// If not empty, only these dialects' hooks run, and casts bridge the rest.
  SmallVector<std::string> filterDialects;
  /// Cut the vectors in function signatures to native sizes.
  bool runSignatureConversion = true;
  /// Cut the vectors in function bodies to native sizes.
  bool runVectorUnrolling = true;
  /// Convert a copy of each root, such as a `gpu.module`, and nothing else.
  bool convertGPUModules = false;
  /// Put that copy inside the original, not before it.
  bool nestInGPUModule = false;
  /// First print the dialects that implement the interface, on standard error.
  bool listDialects = false;
};

/// Creates `convert-to-spirv`, which converts the contents of any op through
/// each dialect's `ConvertToSPIRVPatternInterface`.
std::unique_ptr<Pass>
createConvertToSPIRVPass(const ConvertToSPIRVPassOptions &options = {});

/// Makes `convert-to-spirv` available to textual pipelines.
void registerConvertToSPIRVPass();

/// Makes each dialect that implements the interface load its dependent dialects
/// when it loads. The pass does this itself; a caller of
/// `populateConversionTargetFromOperation` needs it.
void registerConvertToSPIRVDependentDialectLoading(DialectRegistry &registry);

} // namespace mlir

#endif // CONVERTTOSPIRV_CONVERTTOSPIRVPASS_H
