//===- Rewrites.h - Patterns from functions ---------------------*- C++ -*-===//
//
// The numeric extensions apply a few mechanisms to many ops each, so their
// patterns are functions attached to lists of ops.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_DIALECT_EXTENSIONS_COMMON_REWRITES_H
#define CONVERTTOSPIRV_DIALECT_EXTENSIONS_COMMON_REWRITES_H

#include "Common/Expr.h"
#include "ConvertToSPIRV/TypeEmulator.h"

#include <functional>

namespace mlir::tospirv {

/// Loads the dialects whose ops the functions of this library create.
void loadSupportDialects(MLIRContext *context);

using Rewrite = std::function<LogicalResult(Operation *, PatternRewriter &)>;
void addRewrite(RewritePatternSet &patterns, StringRef name, Rewrite rewrite);

/// Adds `rewrite` as a pattern for each of `Ops`.
template <typename... Ops>
void addRewrites(RewritePatternSet &patterns, const Rewrite &rewrite) {
  (addRewrite(patterns, Ops::getOperationName(), rewrite), ...);
}

/// A conversion, given the values that replace each operand.
using Conversion = std::function<LogicalResult(
    Operation *, ArrayRef<ValueRange>, ConversionPatternRewriter &)>;
void addConversion(const TypeConverter &converter, RewritePatternSet &patterns,
                   StringRef name, Conversion conversion);

/// Adds `conversion` as a pattern for each of `Ops`, preferred to upstream's.
template <typename... Ops>
void addConversions(const TypeConverter &converter, RewritePatternSet &patterns,
                    const Conversion &conversion) {
  (addConversion(converter, patterns, Ops::getOperationName(), conversion),
   ...);
}

/// Returns the type that computes for the scalar `type`: i32 or i64 for i1 and
/// for integers that `targetEnv` lacks, f32 for floats that it lacks, and
/// otherwise `type` itself.
Type getComputeType(Type type, const spirv::TargetEnv &targetEnv);

/// Replaces the elementwise `op` by one on the element types that `widen`
/// gives, between extensions and truncations. Fails if no type changes.
LogicalResult computeInWiderTypes(Operation *op, PatternRewriter &rewriter,
                                  function_ref<Type(Type)> widen,
                                  bool isSigned = false);

/// Returns a rewrite that moves an op to the types of `getComputeType`.
Rewrite promoteTo(const spirv::TargetEnv &targetEnv, bool isSigned = false);

/// Applies `function` to each element of `operands`, which have one shape.
Expr mapScalars(ArrayRef<Expr> operands,
                function_ref<Expr(ArrayRef<Expr>)> function);

/// Builds an `scf.while` that applies `step` to the scalars of `state` as long
/// as `condition` holds, and returns the last state.
SmallVector<Expr>
buildWhile(ArrayRef<Expr> state, function_ref<Expr(ArrayRef<Expr>)> condition,
           function_ref<SmallVector<Expr>(ArrayRef<Expr>)> step);

/// Returns whether `op` has all of the fastmath `flags`.
bool hasFastMath(Operation *op, arith::FastMathFlags flags);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_DIALECT_EXTENSIONS_COMMON_REWRITES_H
