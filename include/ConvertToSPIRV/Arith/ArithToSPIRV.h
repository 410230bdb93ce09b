//===- ArithToSPIRV.h - The arith extension ---------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_ARITH_ARITHTOSPIRV_H
#define CONVERTTOSPIRV_ARITH_ARITHTOSPIRV_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir::arith {

/// Attaches `ConvertToSPIRVPatternInterface` to the `arith` dialect.
void registerConvertArithToSPIRVInterface(DialectRegistry &registry);

} // namespace mlir::arith

#endif // CONVERTTOSPIRV_ARITH_ARITHTOSPIRV_H
