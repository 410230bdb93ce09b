//===- FuncToSPIRV.h - The func extension -----------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_FUNC_FUNCTOSPIRV_H
#define CONVERTTOSPIRV_FUNC_FUNCTOSPIRV_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir {

/// Attaches `ConvertToSPIRVPatternInterface` to the `func` dialect.
void registerConvertFuncToSPIRVInterface(DialectRegistry &registry);

} // namespace mlir

#endif // CONVERTTOSPIRV_FUNC_FUNCTOSPIRV_H
