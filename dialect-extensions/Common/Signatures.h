//===- Signatures.h - Patterns for function ops -----------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_DIALECT_EXTENSIONS_COMMON_SIGNATURES_H
#define CONVERTTOSPIRV_DIALECT_EXTENSIONS_COMMON_SIGNATURES_H

#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/Transforms/DialectConversion.h"

namespace mlir::tospirv {

/// Adds an Expand pattern for the function op called `name`. An entry point's
/// arguments arrive in buffers, so it takes as 32-bit words each value that a
/// buffer cannot hold, in the value's natural layout.
void addEntryPointExpansion(const spirv::TargetEnv &targetEnv,
                            RewritePatternSet &patterns, StringRef name);

/// Adds the Shape or Emulate pattern of the function op called `name`.
void addSignatureConversion(const TypeConverter &converter,
                            RewritePatternSet &patterns, StringRef name);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_DIALECT_EXTENSIONS_COMMON_SIGNATURES_H
