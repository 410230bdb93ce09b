//===- ControlFlowToSPIRV.h - The cf extension ------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_CONTROLFLOW_CONTROLFLOWTOSPIRV_H
#define CONVERTTOSPIRV_CONTROLFLOW_CONTROLFLOWTOSPIRV_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir::cf {

/// Attaches `ConvertToSPIRVPatternInterface` to the `cf` dialect.
void registerConvertControlFlowToSPIRVInterface(DialectRegistry &registry);

} // namespace mlir::cf

#endif // CONVERTTOSPIRV_CONTROLFLOW_CONTROLFLOWTOSPIRV_H
