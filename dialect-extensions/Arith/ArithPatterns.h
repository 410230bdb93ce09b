//===- ArithPatterns.h - The Arith extension's parts ------------*- C++ -*-===//
//
// Declarations shared by the files of the Arith extension.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_ARITH_ARITHPATTERNS_H
#define CONVERTTOSPIRV_ARITH_ARITHPATTERNS_H

#include "Common/Rewrites.h"

namespace mlir::tospirv {

void populateArithExpansions(const spirv::TargetEnv &targetEnv,
                             RewritePatternSet &patterns);
void populateDoubleFolding(const spirv::TargetEnv &targetEnv,
                           RewritePatternSet &patterns);
void populateArithDoubleEmulation(const TypeEmulator &emulator,
                                  RewritePatternSet &patterns);
void populateArithNarrowEmulation(const TypeEmulator &emulator,
                                  RewritePatternSet &patterns);
void populateArithWideEmulation(const TypeEmulator &emulator,
                                RewritePatternSet &patterns);

/// Adds the pattern that gives a scalar constant's bits to its one carrier.
void addConstantEmulation(const TypeEmulator &emulator,
                          RewritePatternSet &patterns);

/// Each replaces a conversion to a native float by ops that round as it must,
/// and fails where the device's own conversion does.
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

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_ARITH_ARITHPATTERNS_H
