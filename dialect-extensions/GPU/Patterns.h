//===- Patterns.h - Patterns of the gpu extension ---------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_GPU_PATTERNS_H
#define CONVERTTOSPIRV_GPU_PATTERNS_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SPIRV/Transforms/SPIRVConversion.h"

namespace mlir::tospirv {

/// The workgroup size that `op` runs with: that of its kernel, or in a helper
/// function the one that all kernels of the module share. Null if unknown.
DenseI32ArrayAttr findWorkgroupSize(Operation *op);

/// Whether all invocations of a workgroup are known to run `op` together.
bool isReachedByAll(gpu::AllReduceOp op);

/// Returns why shuffles cannot reduce the clusters of `op`; empty if they can.
StringRef explainCluster(gpu::SubgroupReduceOp op,
                         const spirv::TargetEnv &targetEnv);

/// Reduces exchanges between invocations to shuffles and broadcasts of words,
/// and reductions of scalars that have at least 32 bits.
void populateExchangeExpansionPatterns(const spirv::TargetEnv &targetEnv,
                                       RewritePatternSet &patterns);

/// Converts what those expansions leave.
void populateSubgroupConversionPatterns(const SPIRVTypeConverter &typeConverter,
                                        RewritePatternSet &patterns);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_GPU_PATTERNS_H
