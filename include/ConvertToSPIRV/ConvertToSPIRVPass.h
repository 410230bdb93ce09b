//===- ConvertToSPIRVPass.h - The generic pass ------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_CONVERTTOSPIRVPASS_H
#define CONVERTTOSPIRV_CONVERTTOSPIRVPASS_H

#include "mlir/Pass/Pass.h"

#include <memory>
#include <string>

namespace mlir {

struct ConvertToSPIRVPassOptions {
  /// If not empty, only these dialects' hooks run. Other dialects' ops stay,
  /// joined to the converted ones by `unrealized_conversion_cast`.
  SmallVector<std::string> filterDialects;
  /// Cut the vectors in function signatures to native sizes.
  bool runSignatureConversion = true;
  /// Cut the vectors in function bodies to native sizes.
  bool runVectorUnrolling = true;
  /// Convert a copy of each `gpu.module`, or other op that its dialect names as
  /// a root. The originals and the host code around them stay as they are.
  bool convertGPUModules = false;
  /// Put that copy inside the original, not before it.
  bool nestInGPUModule = false;
  /// First print the dialects that implement the interface, on standard error.
  bool listDialects = false;
  /// Run the verifier after each phase, and name the phase that left invalid
  /// IR. This is slow, and meant for finding a fault in a dialect's hook.
  bool verifyPhases = false;
  /// The width of an `index`, 32 or 64, which on an OpenCL target is also that
  /// of a pointer. With 0, a target that has Kernel, Addresses and Int64 gets
  /// 64, and any other gets 32.
  unsigned indexBitwidth = 0;
};

/// Creates `convert-to-spirv`, which converts the contents of any op through
/// each dialect's `ConvertToSPIRVPatternInterface`.
std::unique_ptr<Pass>
createConvertToSPIRVPass(const ConvertToSPIRVPassOptions &options = {});

/// Makes `convert-to-spirv` available to textual pipelines.
void registerConvertToSPIRVPass();

/// Has `loadDependentDialects` called for each dialect that implements the
/// interface, when that dialect loads. `convert-to-spirv` arranges this itself.
/// A pass of your own that uses `populateConversionTargetFromOperation` should
/// call it from `getDependentDialects`.
void registerConvertToSPIRVDependentDialectLoading(DialectRegistry &registry);

} // namespace mlir

#endif // CONVERTTOSPIRV_CONVERTTOSPIRVPASS_H
