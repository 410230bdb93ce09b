//===- AllExtensions.h - Every dialect extension ----------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_ALLEXTENSIONS_H
#define CONVERTTOSPIRV_ALLEXTENSIONS_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir::tospirv {

/// Attaches `ConvertToSPIRVPatternInterface` to every upstream dialect that has
/// an extension here.
void registerAllExtensions(DialectRegistry &registry);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_ALLEXTENSIONS_H
