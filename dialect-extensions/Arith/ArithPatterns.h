//===- ArithPatterns.h - The Arith extension's parts ------------*- C++ -*-===//
//
// The entry points of the files of the Arith extension.
//
// The Emulate phase replaces a scalar that the target lacks by its *carrier*: a
// native integer that has the scalar's bits at the low end, and zeros above
// them. TypeEmulator.h describes the steps of that phase.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_ARITH_ARITHPATTERNS_H
#define CONVERTTOSPIRV_ARITH_ARITHPATTERNS_H

#include "ConvertToSPIRV/Rewrites.h"
#include "mlir/Dialect/SPIRV/Transforms/SPIRVConversion.h"

namespace mlir::tospirv {

/// Adds all of arith's Expand patterns, those of `populateDoubleFolding` too.
void populateArithExpansions(const spirv::TargetEnv &targetEnv,
                             RewritePatternSet &patterns);

/// Adds the Expand patterns that move ops from an emulated f64 to f32, where
/// that gives the same result.
void populateDoubleFolding(const spirv::TargetEnv &targetEnv,
                           RewritePatternSet &patterns);

/// Each adds the patterns for one step of the Emulate phase.
void populateArithDoubleEmulation(const TypeEmulator &emulator,
                                  RewritePatternSet &patterns);
void populateArithNarrowEmulation(const TypeEmulator &emulator,
                                  RewritePatternSet &patterns);
void populateArithWideEmulation(const TypeEmulator &emulator,
                                RewritePatternSet &patterns);

/// Adds the pattern that replaces a scalar constant by a constant of its
/// carrier type with the same bits. The type must have a single carrier.
void addConstantEmulation(const TypeEmulator &emulator,
                          RewritePatternSet &patterns);

/// Each replaces a conversion to a native float by ops that round as arith
/// specifies. It fails, leaving the op to become one instruction, where that
/// instruction is known to round correctly or the op allows otherwise.
LogicalResult expandNarrowing(arith::TruncFOp op, PatternRewriter &rewriter,
                              const spirv::TargetEnv &targetEnv);
LogicalResult expandIntegerToFloat(Operation *op, PatternRewriter &rewriter,
                                   const spirv::TargetEnv &targetEnv);

/// Returns, as an f32, the float of type `type` whose bits are in the i32
/// `bits`. The type is narrower than f32.
Expr decodeFloat(const Expr &bits, FloatType type);

/// Rounds a native float to `type`, which is narrower and at most f32, and
/// returns its bits in an i32. The default mode is to nearest, ties to even.
Expr encodeFloat(const Expr &value, FloatType type,
                 std::optional<arith::RoundingMode> mode);

/// Adds the Convert patterns that fuse a product with a sum, under `contract`.
void populateContractionPatterns(const SPIRVTypeConverter &typeConverter,
                                 RewritePatternSet &patterns);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_ARITH_ARITHPATTERNS_H
