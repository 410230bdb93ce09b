//===- Patterns.h - Patterns of the scf extension ---------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_SCF_PATTERNS_H
#define CONVERTTOSPIRV_SCF_PATTERNS_H

#include "mlir/Transforms/DialectConversion.h"

namespace mlir::tospirv {

/// Converts `scf.if`, `scf.index_switch`, `scf.for` and `scf.while`.
void populateStructuredControlFlowPatterns(const TypeConverter &typeConverter,
                                           RewritePatternSet &patterns);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_SCF_PATTERNS_H
