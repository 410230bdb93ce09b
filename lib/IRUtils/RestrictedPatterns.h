//===- RestrictedPatterns.h - Patterns for some ops only --------*- C++ -*-===//
//
// Upstream hands out its patterns in whole sets, and some of them are wrong for
// some ops. Adding a correct pattern with a higher benefit is not enough: when
// that one declines an op, or is rolled back because the target lacks something
// that it built, the driver goes on to upstream's, and the result is silently
// wrong. So we also keep upstream's pattern from seeing such ops at all.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_IRUTILS_RESTRICTEDPATTERNS_H
#define CONVERTTOSPIRV_LIB_IRUTILS_RESTRICTEDPATTERNS_H

#include "mlir/IR/PatternMatch.h"

#include <functional>

namespace mlir::tospirv {

/// Moves the patterns of `restricted` to `patterns`, where they apply only to
/// the ops for which `mayApply` is true. Each must be rooted at an op's name.
void addRestrictedPatterns(RewritePatternSet &patterns,
                           RewritePatternSet restricted,
                           const std::function<bool(Operation *)> &mayApply);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_IRUTILS_RESTRICTEDPATTERNS_H
