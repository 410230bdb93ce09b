//===- Phases.h - The phases of the memref extension ------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_MEMREF_PHASES_H
#define CONVERTTOSPIRV_MEMREF_PHASES_H

#include "ConvertToSPIRV/ToSPIRVInterface.h"

namespace mlir::tospirv {

/// The largest upper bound that is accepted for a dynamic size of an
/// allocation. A shader has no heap, so the allocation is made as large as that
/// bound. A larger bound is likely to come from the width of a type, as 65535
/// does from an i16, and not from the program's intent.
constexpr int64_t kMaxInferredSize = 1 << 14;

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

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_MEMREF_PHASES_H
