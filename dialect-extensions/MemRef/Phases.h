//===- Phases.h - The phases of the memref extension ------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_MEMREF_PHASES_H
#define CONVERTTOSPIRV_MEMREF_PHASES_H

#include "mlir/Dialect/SPIRV/Transforms/SPIRVConversion.h"

namespace mlir::tospirv {

/// The storage class for a memory space; nothing for an unknown space.
std::optional<spirv::StorageClass>
getStorageClass(Attribute memorySpace, const spirv::TargetEnv &targetEnv);

/// Gives every memref in `root` a storage class in place of its memory space.
LogicalResult assignStorageClasses(Operation *root,
                                   const spirv::TargetEnv &targetEnv);

/// Makes each access name a variable, with an element type that suits it.
/// Returns whether it created ops.
FailureOr<bool> flattenMemRefs(Operation *root,
                               const spirv::TargetEnv &targetEnv);

/// Converts allocations, globals, flat accesses and atomics.
void populateVariableAndAtomicPatterns(const SPIRVTypeConverter &typeConverter,
                                       RewritePatternSet &patterns);

/// Starts the error for an `op` that cannot be converted.
inline InFlightDiagnostic emitConversionError(Operation *op) {
  return emitError(op->getLoc())
         << "cannot convert '" << op->getName() << "' to SPIR-V: ";
}

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_MEMREF_PHASES_H
