//===- Backends.h - The registered back ends --------------------*- C++ -*-===//
//
// A *back end* (TargetBackend.h) turns the GPU code of a kernel into the file
// that a bundle holds. All begin by converting it to SPIR-V. Vulkan's stops
// there, and those of SourceBackends.cpp translate that into source code.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_BACKENDS_BACKENDS_H
#define CONVERTTOSPIRV_LIB_COMPILER_BACKENDS_BACKENDS_H

#include "Bundle/TargetDescription.h"
#include "ConvertToSPIRV/TargetBackend.h"

namespace mlir::tospirv {

std::unique_ptr<TargetBackend> createGLSLBackend();
std::unique_ptr<TargetBackend> createHLSLBackend();
std::unique_ptr<TargetBackend> createMetalBackend();

/// Returns the built-in back ends and those that plugins have registered.
SmallVector<const TargetBackend *> getTargetBackends();

/// Returns the back end of `target`, or emits an error and returns null.
const TargetBackend *lookupTargetBackend(const TargetDescription &target,
                                         Location loc);

/// Returns a back end's preset, one target of `vulkan-portable` or the target
/// in a file, or emits an error.
FailureOr<TargetDescription> resolveTarget(const std::string &presetOrFile,
                                           Location loc);

/// Takes the cooperative matrices out of `target`, with a remark, if the
/// SPIRV-Tools of this build is too old to validate them.
void dropUnvalidatedMatrices(TargetDescription &target, Location loc);

/// Records on `module` a target that `resolveTarget` has returned, together
/// with what its back end allows.
void setTarget(Operation *module, const TargetDescription &target);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_BACKENDS_BACKENDS_H
