//===- VectorToSPIRV.h - The vector extension -------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_VECTOR_VECTORTOSPIRV_H
#define CONVERTTOSPIRV_VECTOR_VECTORTOSPIRV_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir {

/// Attaches `ConvertToSPIRVPatternInterface` to the `vector` dialect.
void registerConvertVectorToSPIRVInterface(DialectRegistry &registry);

} // namespace mlir

#endif // CONVERTTOSPIRV_VECTOR_VECTORTOSPIRV_H
