//===- Expand.h - Expansions of complex ops ---------------------*- C++ -*-===//
//
// The complex extension's patterns for the Expand phase.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_COMPLEX_EXPAND_H
#define CONVERTTOSPIRV_COMPLEX_EXPAND_H

#include "ConvertToSPIRV/Rewrites.h"

namespace mlir::tospirv {

/// Adds the patterns that restate `complex` ops as `arith` and `math` ops on
/// their parts. Only `create`, `re`, `im` and constants of native types are
/// left.
void populateComplexExpansions(const spirv::TargetEnv &targetEnv,
                               RewritePatternSet &patterns);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_COMPLEX_EXPAND_H
