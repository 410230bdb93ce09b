//===- EmulateDouble.h - Math ops on the bits of an f64 ---------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_MATH_EMULATEDOUBLE_H
#define CONVERTTOSPIRV_MATH_EMULATEDOUBLE_H

#include "Common/SPIRVExpr.h"

namespace mlir::tospirv {

/// Adds the Double step's pattern for the op called `name`, whose formula on a
/// native f64 is `formula`.
void addDoubleEmulation(const TypeEmulator &emulator,
                        RewritePatternSet &patterns, StringRef name,
                        Formula formula);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_MATH_EMULATEDOUBLE_H
