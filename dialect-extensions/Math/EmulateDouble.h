//===- EmulateDouble.h - Math ops on the bits of an f64 ---------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_MATH_EMULATEDOUBLE_H
#define CONVERTTOSPIRV_MATH_EMULATEDOUBLE_H

#include "ConvertToSPIRV/SPIRVExpr.h"

namespace mlir::tospirv {

/// Adds the pattern that emulates the op called `name` on f64, in the Double
/// step of the Emulate phase. `formula` is what Convert would build for it on a
/// target with Float64.
void addDoubleEmulation(const TypeEmulator &emulator,
                        RewritePatternSet &patterns, StringRef name,
                        Formula formula);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_MATH_EMULATEDOUBLE_H
