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
/// A unit attribute of an `scf.for`, which moves its test to the end of its
/// body. It promises that the loop runs at least once, and that its results are
/// used only if all invocations of a subgroup leave it together.
inline constexpr llvm::StringLiteral kTestsLastAttrName = "tospirv.tests_last";
} // namespace tospirv

} // namespace mlir

#endif // CONVERTTOSPIRV_SCF_SCFTOSPIRV_H
