//===- Finish.h - The steps of finish-spirv ---------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_FINISH_FINISH_H
#define CONVERTTOSPIRV_FINISH_FINISH_H

#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::tospirv {

/// On a shader's function, the subgroup size that the host must request. SPIR-V
/// for Vulkan has no way to state it.
constexpr StringLiteral kSubgroupSizeAttrName = "tospirv.subgroup_size";

/// Takes all the steps below but serialization, as `finish-spirv` does.
LogicalResult finishModule(spirv::ModuleOp module);

/// Returns the name of the attribute that stands for `decoration`.
std::string getAttrName(spirv::Decoration decoration);

/// Turns each function that has `spirv.entry_point_abi` into an entry point
/// whose arguments are global variables. An entry point also lists the
/// variables that it uses. That list is left empty, because what belongs in it
/// depends on the module's version, which is deduced later.
LogicalResult lowerABI(spirv::ModuleOp module,
                       const spirv::TargetEnv &targetEnv);

/// In the GLSL450 memory model, a barrier orders a buffer only if that is
/// marked Coherent. If `functions` have a barrier, this marks the buffers that
/// they may both read and write.
void markCoherentBuffers(ArrayRef<Operation *> functions,
                         const SymbolTable &symbols);

/// Moves `module` from the GLSL450 memory model to Vulkan's, with the same
/// ordering at barriers. Returns whether an op has the memory scope Device, for
/// which that model needs a further capability.
bool adoptVulkanMemoryModel(spirv::ModuleOp module);

/// Keeps a driver from folding the float arithmetic of `functions` in ways that
/// lose a rounding, NaN, infinity or the sign of zero. The functions will read
/// the built-in WorkgroupId, so only compute shaders may call them.
void hideFloats(spirv::ModuleOp module, ArrayRef<Operation *> functions);

/// Without SignedZeroInfNanPreserve, a driver may assume that every float is
/// finite, and fold IsNan and IsInf to false. This replaces them by tests of
/// bits.
void expandClassTests(Operation *function);

/// Serializes a finished module, and leaves it as it was. Emits an error when
/// it fails.
FailureOr<SmallVector<uint32_t, 0>> serializeModule(spirv::ModuleOp module);

/// Serializes a finished module, and validates it as `validateBinary` does.
/// With `clampAccesses`, every index in the binary is clamped to its array.
FailureOr<SmallVector<uint32_t, 0>>
serializeAndValidate(spirv::ModuleOp module, bool clampAccesses = false);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_FINISH_FINISH_H
