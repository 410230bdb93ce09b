//===- Signatures.h - Patterns for function ops -----------------*- C++ -*-===//
//
// Patterns for any op that implements FunctionOpInterface, as `func.func` and
// `gpu.func` do. Link to ConvertToSPIRV::ExtensionSupport.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_SIGNATURES_H
#define CONVERTTOSPIRV_SIGNATURES_H

#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/Transforms/DialectConversion.h"

namespace mlir::tospirv {

/// Adds an Expand pattern for the function op called `name`. A shader receives
/// its arguments in buffers or push constants, and the target may be unable to
/// keep an argument's type there. Such an argument of an entry point becomes
/// one or more i32 that have the same bytes:
///
///   func.func @kernel(%x: f16)
///
/// becomes
///
///   func.func @kernel(%word: i32) {
///     %bits = arith.trunci %word : i32 to i16
///     %x = arith.bitcast %bits : i16 to f16
void addEntryPointExpansion(const spirv::TargetEnv &targetEnv,
                            RewritePatternSet &patterns, StringRef name);

/// Adds the Shape or Emulate pattern of the function op called `name`, which
/// converts the types of its arguments and results. It fails on an entry point
/// if an argument would become several.
void addSignatureConversion(const TypeConverter &converter,
                            RewritePatternSet &patterns, StringRef name);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_SIGNATURES_H
