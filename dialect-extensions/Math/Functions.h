//===- Functions.h - Elementary functions in SPIR-V -------------*- C++ -*-===//
//
// The functions of C's <math.h> on f32 and f64, with C's results at zeros,
// infinities and NaN.
//
// GLSL.std.450 has instructions for many of them, but Vulkan has no
// transcendental one on f64. On f32 it bounds most only by an absolute error,
// or leaves them undefined outside a range. So only `exp`, `exp2` and `sqrt`
// are built on the instruction of that name, and the rest from arithmetic. No
// instruction is required to handle NaN or an infinity, so the result for those
// arguments is always selected apart.
//
// docs/types.md gives the error bounds.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_MATH_FUNCTIONS_H
#define CONVERTTOSPIRV_MATH_FUNCTIONS_H

#include "ConvertToSPIRV/SPIRVExpr.h"

namespace mlir::tospirv::functions {

/// Evaluates the polynomial with `coefficients`, lowest degree first, at `x`.
SPIRVExpr polynomial(SPIRVExpr x, ArrayRef<double> coefficients);

/// Evaluates the power series whose coefficient of degree n is `term(n)`, with
/// as many terms as the precision of `x` needs where `|x| <= bound`.
SPIRVExpr series(SPIRVExpr x, double bound, function_ref<double(int)> term);

double factorial(int n);

/// Returns m in [0.5, 1) and the i32 e such that `x` = m * 2^e, for a finite
/// and positive `x`.
std::pair<SPIRVExpr, SPIRVExpr> frexp(SPIRVExpr x);

SPIRVExpr sqrt(SPIRVExpr x);
SPIRVExpr cbrt(SPIRVExpr x);
SPIRVExpr exp(SPIRVExpr x);
SPIRVExpr exp2(SPIRVExpr x);
SPIRVExpr expm1(SPIRVExpr x);
SPIRVExpr log(SPIRVExpr x);
SPIRVExpr log2(SPIRVExpr x);
SPIRVExpr log10(SPIRVExpr x);
SPIRVExpr log1p(SPIRVExpr x);
SPIRVExpr pow(SPIRVExpr x, SPIRVExpr y);
SPIRVExpr sinh(SPIRVExpr x);
SPIRVExpr cosh(SPIRVExpr x);
SPIRVExpr tanh(SPIRVExpr x);
SPIRVExpr asinh(SPIRVExpr x);
SPIRVExpr acosh(SPIRVExpr x);
SPIRVExpr atanh(SPIRVExpr x);
SPIRVExpr erf(SPIRVExpr x);
SPIRVExpr erfc(SPIRVExpr x);

std::pair<SPIRVExpr, SPIRVExpr> sincos(SPIRVExpr x);
SPIRVExpr sin(SPIRVExpr x);
SPIRVExpr cos(SPIRVExpr x);
SPIRVExpr tan(SPIRVExpr x);
SPIRVExpr asin(SPIRVExpr x);
SPIRVExpr acos(SPIRVExpr x);
SPIRVExpr atan(SPIRVExpr x);
SPIRVExpr atan2(SPIRVExpr y, SPIRVExpr x);

} // namespace mlir::tospirv::functions

#endif // CONVERTTOSPIRV_MATH_FUNCTIONS_H
