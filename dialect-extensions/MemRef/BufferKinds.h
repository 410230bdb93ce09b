//===- BufferKinds.h - Uniform buffers and device addresses -----*- C++ -*-===//

#ifndef CONVERTTOSPIRV_MEMREF_BUFFERKINDS_H
#define CONVERTTOSPIRV_MEMREF_BUFFERKINDS_H

#include "mlir/Dialect/SPIRV/Transforms/SPIRVConversion.h"

namespace mlir::tospirv {

/// Emits an error at the first argument of a function in `root` whose storage
/// class does not allow what is done with it, or is one that the target lacks.
/// Every memref must have its storage class already.
LogicalResult checkBufferKinds(Operation *root,
                               const spirv::TargetEnv &targetEnv);

/// Converts the loads and stores of memrefs in PhysicalStorageBuffer.
void populateAddressedAccessPatterns(const SPIRVTypeConverter &typeConverter,
                                     RewritePatternSet &patterns);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_MEMREF_BUFFERKINDS_H
