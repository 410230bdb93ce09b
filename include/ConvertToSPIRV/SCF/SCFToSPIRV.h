//===- SCFToSPIRV.h - The scf extension -------------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_SCF_SCFTOSPIRV_H
#define CONVERTTOSPIRV_SCF_SCFTOSPIRV_H

#include "mlir/IR/DialectRegistry.h"
#include "llvm/ADT/StringRef.h"

namespace mlir {

/// Attaches `ConvertToSPIRVPatternInterface` to the `scf` dialect.
void registerConvertSCFToSPIRVInterface(DialectRegistry &registry);

namespace tospirv {
/// A unit attribute of an `scf.for`, which asks the driver not to unroll it.
inline constexpr llvm::StringLiteral kDontUnrollAttrName =
    "tospirv.dont_unroll";
} // namespace tospirv

} // namespace mlir

#endif // CONVERTTOSPIRV_SCF_SCFTOSPIRV_H
