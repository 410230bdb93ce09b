//===- Patterns.h - Patterns of the scf extension ---------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_SCF_PATTERNS_H
#define CONVERTTOSPIRV_SCF_PATTERNS_H

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/DialectConversion.h"

namespace mlir::tospirv {

/// Returns a case of `op` that is the same 32-bit index as one of its negative
/// cases, as 4294967295 is the same as -1.
std::optional<int64_t> findAmbiguousCase(scf::IndexSwitchOp op);

/// Converts `scf.if`, `scf.index_switch`, `scf.for` and `scf.while`.
void populateStructuredControlFlowPatterns(const TypeConverter &typeConverter,
                                           RewritePatternSet &patterns);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_SCF_PATTERNS_H
