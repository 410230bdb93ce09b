//===- Expand.h - Expansions of math ops ------------------------*- C++ -*-===//
//
// The math extension's patterns for the Expand phase.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_MATH_EXPAND_H
#define CONVERTTOSPIRV_MATH_EXPAND_H

#include "ConvertToSPIRV/Rewrites.h"

namespace mlir::tospirv {

/// Adds the patterns that reduce `math` ops to what Convert has formulas for:
/// transcendental functions on f32 and f64, counts of bits on i32, and simple
/// ops on native types.
void populateMathExpansions(const spirv::TargetEnv &targetEnv,
                            RewritePatternSet &patterns);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_MATH_EXPAND_H
