//===- Finish.h - The steps of finish-spirv ---------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_FINISH_FINISH_H
#define CONVERTTOSPIRV_FINISH_FINISH_H

#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"

namespace mlir::tospirv {

/// On a buffer argument of a kernel: the kernel never writes through it.
constexpr StringLiteral kReadOnlyAttrName = "tospirv.read_only";
/// On a scalar argument of a kernel: its offset in bytes in the push constants.
constexpr StringLiteral kPushConstantOffsetAttrName =
    "tospirv.push_constant_offset";

/// Turns each function that has `spirv.entry_point_abi` into an entry point
/// whose arguments are global variables. Leaves the list of interface variables
/// empty, since its contents depend on the final version.
LogicalResult lowerABI(spirv::ModuleOp module,
                       const spirv::TargetEnv &targetEnv);

/// Moves `module` from the GLSL450 memory model to Vulkan's, with the same
/// ordering at barriers. Returns whether that needs the device scope.
bool adoptVulkanMemoryModel(spirv::ModuleOp module);

/// Whether the SPIRV-Tools that is linked knows the capability.
bool canValidate(spirv::Capability capability);

/// Serializes a finished module, and validates it with SPIRV-Tools for the
/// oldest environment that accepts its version. Emits an error when it fails.
/// With `clampAccesses`, every index in the binary is clamped to its array.
FailureOr<SmallVector<uint32_t, 0>>
serializeAndValidate(spirv::ModuleOp module, bool clampAccesses = false);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_FINISH_FINISH_H
