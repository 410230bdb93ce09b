//===- Rewrites.h - Patterns from functions ---------------------*- C++ -*-===//
//
// An extension often applies one rewrite to many ops, so a pattern class for
// every op would be mostly boilerplate. Here a pattern is a plain function that
// is attached to a list of ops:
//
//   addRewrites<arith::AddFOp, arith::MulFOp>(patterns, promoteTo(targetEnv));
//
// The file also has ready-made rewrites and loop builders. Link to
// ConvertToSPIRV::ExtensionSupport.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_REWRITES_H
#define CONVERTTOSPIRV_REWRITES_H

#include "ConvertToSPIRV/Expr.h"
#include "ConvertToSPIRV/TypeEmulator.h"

#include <functional>

namespace mlir::tospirv {

/// Loads the dialects whose ops the helpers of ConvertToSPIRV::ExtensionSupport
/// create. An interface that uses them calls this from `loadDependentDialects`.
void loadSupportDialects(MLIRContext *context);

/// The body of a rewrite pattern.
using Rewrite = std::function<LogicalResult(Operation *, PatternRewriter &)>;

/// Adds `rewrite` as a pattern for the op called `name`. It is not applied to
/// an op with a result that is a tensor, a memref or a scalable vector.
void addRewrite(RewritePatternSet &patterns, StringRef name, Rewrite rewrite);

/// Adds `rewrite` as a pattern for each of `Ops`.
template <typename... Ops>
void addRewrites(RewritePatternSet &patterns, const Rewrite &rewrite) {
  (addRewrite(patterns, Ops::getOperationName(), rewrite), ...);
}

/// The body of a conversion pattern. An operand may be converted to several
/// values, so it is given a range for each.
using Conversion = std::function<LogicalResult(
    Operation *, ArrayRef<ValueRange>, ConversionPatternRewriter &)>;

/// Adds `conversion` as a pattern for the op called `name`, with a higher
/// benefit than upstream's patterns.
void addConversion(const TypeConverter &converter, RewritePatternSet &patterns,
                   StringRef name, Conversion conversion);

/// Adds `conversion` as a pattern for each of `Ops`, preferred to upstream's.
template <typename... Ops>
void addConversions(const TypeConverter &converter, RewritePatternSet &patterns,
                    const Conversion &conversion) {
  (addConversion(converter, patterns, Ops::getOperationName(), conversion),
   ...);
}

/// Returns the type in which arithmetic on the scalar `type` is done: i32 or
/// i64 for i1 and for integers that `targetEnv` lacks, f32 for narrower floats
/// that it lacks, and otherwise `type` itself. Types of 64 bits or more are
/// returned as they are, since nothing wider can stand in for them.
Type getComputeType(Type type, const spirv::TargetEnv &targetEnv);

/// Replaces the elementwise `op` by the same op on the element types that
/// `widen` gives. If it maps i8 to i32,
///
///   %r = arith.addi %a, %b : i8
///
/// becomes
///
///   %wideA = arith.extui %a : i8 to i32
///   %wideB = arith.extui %b : i8 to i32
///   %wide = arith.addi %wideA, %wideB : i32
///   %r = arith.trunci %wide : i32 to i8
///
/// `isSigned` says how integers are extended. Fails if no type changes.
LogicalResult computeInWiderTypes(Operation *op, PatternRewriter &rewriter,
                                  function_ref<Type(Type)> widen,
                                  bool isSigned = false);

/// Returns a rewrite that applies `computeInWiderTypes` with the types of
/// `getComputeType`. `targetEnv` must outlive it.
Rewrite promoteTo(const spirv::TargetEnv &targetEnv, bool isSigned = false);

/// Applies `function` to the scalars at each position of `operands`, which have
/// one shape, and returns the results in that shape.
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

#endif // CONVERTTOSPIRV_REWRITES_H
