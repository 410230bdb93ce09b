//===- DoublePatterns.h - Patterns of the Double step -----------*- C++ -*-===//
//
// On a target without Float64, the Double step of the Emulate phase replaces
// each f64 by the i64 with its bits, and each op on it by a formula from
// SoftDouble.h. Those formulas are long, so repeating one for every op would
// make the module large and slow to convert. A long formula is therefore built
// once, as a function that every such op calls:
//
//   %sum = arith.addf %a, %b : f64
//
// becomes
//
//   %sum = func.call @tospirv_f64_add(%a, %b) : (i64, i64) -> i64
//
// Drivers inline these calls.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_DIALECT_EXTENSIONS_COMMON_DOUBLEPATTERNS_H
#define CONVERTTOSPIRV_DIALECT_EXTENSIONS_COMMON_DOUBLEPATTERNS_H

#include "ConvertToSPIRV/Rewrites.h"

namespace mlir::tospirv {

/// Whether `type` is f64, or a vector of it, on a target without Float64.
bool isEmulatedDouble(Type type, const spirv::TargetEnv &targetEnv);

/// Returns the converted `operands` of `op` as expressions. Each must have one
/// carrier, which is the integer that holds the bits of an emulated value, or
/// else the operand itself.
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

/// Emulates `op` by the `count` values of type i64 that `build` computes from
/// `operands`. They come from a call of the function `tospirv_f64_<name>`,
/// whose body `build` fills at the first use of that name. Where `op` may not
/// make a call, `build` runs in place.
SmallVector<Value>
outline(const TypeEmulator &emulator, Operation *op, const Twine &name,
        ArrayRef<Expr> operands, unsigned count,
        function_ref<SmallVector<Value>(ArrayRef<Expr>)> build);

/// Returns a formula that calls `formula` as a function, by way of `outline`.
/// `formula` must give the bits of an f64.
BitsFormula outlined(const TypeEmulator &emulator, StringRef name,
                     Expr (*formula)(ArrayRef<Expr>));

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_DIALECT_EXTENSIONS_COMMON_DOUBLEPATTERNS_H
