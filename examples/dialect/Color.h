//===- Color.h - A small dialect for pixels ---------------------*- C++ -*-===//

#ifndef COLOR_H
#define COLOR_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "ColorDialect.h.inc"

#define GET_TYPEDEF_CLASSES
#include "ColorTypes.h.inc"

#define GET_OP_CLASSES
#include "ColorOps.h.inc"

namespace color {

/// Attaches `ConvertToSPIRVPatternInterface` to the `color` dialect.
void registerConvertColorToSPIRVInterface(mlir::DialectRegistry &registry);

/// These give the ops on whole tensors their hooks, for the Linalg compiler.
void registerConvertDecomposition(mlir::DialectRegistry &registry);
void registerMirrorElements(mlir::DialectRegistry &registry);
void registerIntegrateKernel(mlir::DialectRegistry &registry);

} // namespace color

#endif // COLOR_H
