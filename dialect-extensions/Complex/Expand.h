//===- Expand.h - Expansions of complex ops ---------------------*- C++ -*-===//
//
// The Complex extension's share of the Expand phase.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_COMPLEX_EXPAND_H
#define CONVERTTOSPIRV_COMPLEX_EXPAND_H

#include "Common/Rewrites.h"

namespace mlir::tospirv {

/// Leaves only `create`, `re`, `im`, and constants of native types.
void populateComplexExpansions(const spirv::TargetEnv &targetEnv,
                               RewritePatternSet &patterns);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_COMPLEX_EXPAND_H
