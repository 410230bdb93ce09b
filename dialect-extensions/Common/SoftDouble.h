//===- SoftDouble.h - f64 in integer arithmetic -----------------*- C++ -*-===//
//
// IEEE 754's operations on f64, for targets without Float64. Each f64 operand
// and result here is a scalar i64 that holds the number's bits.
//
// Results are exact or correctly rounded, by default to nearest with ties to
// even, and subnormals are kept. A NaN result has no particular sign or
// payload.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_DIALECT_EXTENSIONS_COMMON_SOFTDOUBLE_H
#define CONVERTTOSPIRV_DIALECT_EXTENSIONS_COMMON_SOFTDOUBLE_H

#include "ConvertToSPIRV/Expr.h"

namespace mlir::tospirv::soft {

Expr abs(const Expr &x);
Expr negate(const Expr &x);
Expr copySign(const Expr &size, const Expr &sign);
Expr isNaN(const Expr &x);
Expr isInf(const Expr &x);

Expr add(const Expr &x, const Expr &y);
Expr multiply(const Expr &x, const Expr &y);
Expr divide(const Expr &x, const Expr &y);
Expr sqrt(const Expr &x);
/// Returns `x * y + z`, rounded once.
Expr fma(const Expr &x, const Expr &y, const Expr &z);
/// C's `fmod`. This is the only function here that builds a loop, of at most
/// 150 iterations.
Expr remainder(const Expr &x, const Expr &y);

/// Returns `x * 2^power`, for an i32 `power` of magnitude below 2^30.
Expr ldexp(const Expr &x, const Expr &power);
/// Returns m, of magnitude in [0.5, 1), and the i32 e such that `x` = m * 2^e,
/// for a finite `x` other than zero.
std::pair<Expr, Expr> frexp(const Expr &x);

/// Rounds `x` to a whole number, which is an f64 again.
Expr roundToWhole(const Expr &x, arith::RoundingMode mode);

/// Converts an integer of up to 64 bits.
Expr fromInteger(const Expr &value, bool isSigned);
/// Truncates `x` to an i64, which is arbitrary if `x` fits it neither as a
/// signed nor as an unsigned number.
Expr toInteger(const Expr &x);

/// Extends the f32 whose bits are in the i32 `bits`.
Expr fromF32(const Expr &bits);
/// Rounds `x` to f32, and returns the bits in an i32.
Expr toF32(const Expr &x, arith::RoundingMode mode);
/// Rounds `x` to odd: an inexact result goes to the neighbor whose last bit is
/// set. Rounding that f32 again, to a narrower format, gives the same result as
/// rounding `x` directly, which is not so after rounding to nearest.
Expr toOddF32(const Expr &x);

} // namespace mlir::tospirv::soft

#endif // CONVERTTOSPIRV_DIALECT_EXTENSIONS_COMMON_SOFTDOUBLE_H
