//===- Patterns.h - Patterns of the gpu extension ---------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_GPU_PATTERNS_H
#define CONVERTTOSPIRV_GPU_PATTERNS_H

#include "mlir/Dialect/SPIRV/Transforms/SPIRVConversion.h"

namespace mlir::tospirv {

/// The workgroup size that `op` runs with: that of its kernel, or in a helper
/// function the one that all kernels of the module share. Null if unknown.
DenseI32ArrayAttr findWorkgroupSize(Operation *op);

/// Reduces exchanges between invocations to shuffles, broadcasts and reductions
/// of types that every device with subgroup operations supports.
void populateExchangeExpansionPatterns(const spirv::TargetEnv &targetEnv,
                                       RewritePatternSet &patterns);

/// Converts what those expansions leave.
void populateSubgroupConversionPatterns(const SPIRVTypeConverter &typeConverter,
                                        RewritePatternSet &patterns);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_GPU_PATTERNS_H
