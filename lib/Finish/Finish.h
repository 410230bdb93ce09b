//===- Finish.h - The steps of finish-spirv ---------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_FINISH_FINISH_H
#define CONVERTTOSPIRV_FINISH_FINISH_H

#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::tospirv {

/// Returns the name of the attribute that stands for `decoration`.
std::string getAttrName(spirv::Decoration decoration);

/// Turns each function that has `spirv.entry_point_abi` into an entry point
/// whose arguments are global variables. Leaves the list of interface variables
/// empty, since its contents depend on the final version.
LogicalResult lowerABI(spirv::ModuleOp module,
                       const spirv::TargetEnv &targetEnv);

/// For the GLSL450 memory model: if `functions` have a barrier, marks as
/// coherent the buffers that they may both read and write.
void markCoherentBuffers(ArrayRef<Operation *> functions,
                         const SymbolTable &symbols);

/// Moves `module` from the GLSL450 memory model to Vulkan's, with the same
/// ordering at barriers. Returns whether that needs the device scope.
bool adoptVulkanMemoryModel(spirv::ModuleOp module);

/// Keeps a driver from folding the float arithmetic of `functions` in ways that
/// lose a rounding, NaN, infinity or the sign of zero. Only compute shaders may
/// call them.
void hideFloats(spirv::ModuleOp module, ArrayRef<Operation *> functions);

/// Replaces IsNan and IsInf by tests of bits, which a driver cannot delete on
/// the assumption that every float is finite.
void expandClassTests(Operation *function);

/// Whether the SPIRV-Tools that is linked knows the capability.
bool canValidate(spirv::Capability capability);

/// Serializes a finished module, and validates it with SPIRV-Tools for the
/// oldest environment that accepts its version. Emits an error when it fails.
/// With `clampAccesses`, every index in the binary is clamped to its array.
FailureOr<SmallVector<uint32_t, 0>>
serializeAndValidate(spirv::ModuleOp module, bool clampAccesses = false);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_FINISH_FINISH_H
