//===- Patterns.h - Patterns of the gpu extension ---------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_GPU_PATTERNS_H
#define CONVERTTOSPIRV_GPU_PATTERNS_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SPIRV/Transforms/SPIRVConversion.h"

namespace mlir::tospirv {

/// The workgroup size that `op` runs with: that of its kernel, or in a helper
/// function the one that all kernels of the module share. Null if unknown.
DenseI32ArrayAttr findWorkgroupSize(Operation *op);

/// Whether all invocations of a workgroup are known to run `op` together: it is
/// marked `uniform`, or is outside all control flow of its kernel.
bool isReachedByAll(gpu::AllReduceOp op);

/// A clustered reduction, or one of an emulated 64-bit type, may have to be
/// built from shuffles. Returns why `op` cannot be, or else an empty string.
StringRef explainCluster(gpu::SubgroupReduceOp op,
                         const spirv::TargetEnv &targetEnv);

/// Adds the Expand patterns of the ops that exchange values between
/// invocations. They leave only shuffles and broadcasts of 32-bit words or
/// native f64, and subgroup reductions of scalars that have at least 32 bits.
void populateExchangeExpansionPatterns(const spirv::TargetEnv &targetEnv,
                                       RewritePatternSet &patterns);

/// Adds the Convert patterns of the subgroup ops that those expansions leave.
void populateSubgroupConversionPatterns(const SPIRVTypeConverter &typeConverter,
                                        RewritePatternSet &patterns);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_GPU_PATTERNS_H
