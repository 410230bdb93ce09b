//===- Decompositions.h - Upstream's dialects, decomposed -------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_INPUT_DIALECTS_DECOMPOSITIONS_H
#define CONVERTTOSPIRV_LIB_COMPILER_INPUT_DIALECTS_DECOMPOSITIONS_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir::tospirv {

/// Each of these attaches a `DecompositionInterface` to one of upstream's
/// dialects, in the same way as a plugin would to its own.
void registerLinalgDecomposition(DialectRegistry &registry);
void registerTensorDecomposition(DialectRegistry &registry);
void registerTosaDecomposition(DialectRegistry &registry);

/// Adds torch-mlir's `tm_tensor` dialect, which upstream lacks, with that hook.
void registerTMTensorDecomposition(DialectRegistry &registry);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_INPUT_DIALECTS_DECOMPOSITIONS_H
