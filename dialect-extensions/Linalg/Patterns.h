//===- Patterns.h - Patterns of the linalg extension ------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LINALG_PATTERNS_H
#define CONVERTTOSPIRV_LINALG_PATTERNS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::tospirv {

/// Whether an indexing map of `op` divides by a constant that is not positive,
/// which has no meaning although the verifier accepts it.
bool hasInvalidDivisor(linalg::LinalgOp op);

/// Adds the Expand pattern that makes loops of each structured op on buffers.
void populateStructuredOpExpansion(const spirv::TargetEnv &targetEnv,
                                   RewritePatternSet &patterns);

/// Adds the Expand pattern of `linalg.softmax` on buffers of floats.
void populateSoftmaxExpansion(RewritePatternSet &patterns);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LINALG_PATTERNS_H
