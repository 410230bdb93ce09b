//===- DoublePatterns.h - Patterns of the Double step -----------*- C++ -*-===//
//
// In the Double step of the Emulate phase an f64 becomes the i64 with its bits,
// and an op on it becomes a formula from SoftDouble.h. A long formula is built
// once, as a function that every such op calls:
//
//   %sum = arith.addf %a, %b : f64
//
// becomes
//
//   %sum = func.call @tospirv_f64_add(%a, %b) : (i64, i64) -> i64
//
// Drivers inline these, but the module stays small and quick to convert.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_DIALECT_EXTENSIONS_COMMON_DOUBLEPATTERNS_H
#define CONVERTTOSPIRV_DIALECT_EXTENSIONS_COMMON_DOUBLEPATTERNS_H

#include "Common/Rewrites.h"

namespace mlir::tospirv {

/// Whether `type` is f64, or a vector of it, on a target without Float64.
bool isEmulatedDouble(Type type, const spirv::TargetEnv &targetEnv);

/// Returns the scalars that stand for the operands of `op`.
SmallVector<Expr, 3> getCarriers(OpBuilder &builder, Operation *op,
                                 ArrayRef<ValueRange> operands);

/// Gives the result of an op from its operands, with i64 in place of f64.
using BitsFormula = std::function<Expr(Operation *, ArrayRef<Expr>)>;

/// Returns the conversion that replaces an op by `formula`.
Conversion onBits(BitsFormula formula);

/// Adds `formula` as the pattern of each of `Ops`.
template <typename... Ops>
void addBitsFormula(const TypeEmulator &emulator, RewritePatternSet &patterns,
                    BitsFormula formula) {
  addConversions<Ops...>(emulator, patterns, onBits(std::move(formula)));
}

/// Returns what `build` makes of `operands`, for the emulation of `op`: `count`
/// values of type i64. If `op` can make calls, they come from a function that
/// is named after `name`, and that only the first use of that name builds.
SmallVector<Value>
outline(const TypeEmulator &emulator, Operation *op, const Twine &name,
        ArrayRef<Expr> operands, unsigned count,
        function_ref<SmallVector<Value>(ArrayRef<Expr>)> build);

/// Returns a formula that outlines `formula`, which gives an f64.
BitsFormula outlined(const TypeEmulator &emulator, StringRef name,
                     Expr (*formula)(ArrayRef<Expr>));

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_DIALECT_EXTENSIONS_COMMON_DOUBLEPATTERNS_H
