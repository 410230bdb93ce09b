//===- IndexToSPIRV.h - The index extension ---------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_INDEX_INDEXTOSPIRV_H
#define CONVERTTOSPIRV_INDEX_INDEXTOSPIRV_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir::index {

/// Attaches `ConvertToSPIRVPatternInterface` to the `index` dialect.
void registerConvertIndexToSPIRVInterface(DialectRegistry &registry);

} // namespace mlir::index

#endif // CONVERTTOSPIRV_INDEX_INDEXTOSPIRV_H
