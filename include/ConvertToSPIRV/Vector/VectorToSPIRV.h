//===- VectorToSPIRV.h - The vector extension -------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_VECTOR_VECTORTOSPIRV_H
#define CONVERTTOSPIRV_VECTOR_VECTORTOSPIRV_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir {

/// Attaches `ConvertToSPIRVPatternInterface` to the `vector` dialect.
void registerConvertVectorToSPIRVInterface(DialectRegistry &registry);

namespace tospirv {
/// On a `vector.load` or `vector.store`: how many bytes, 4 or 8, each component
/// of its wide access should have. Narrower scalars are packed into integers of
/// that size. It is a wish, for devices that pay for each component.
inline constexpr StringLiteral kWordSizeAttrName = "tospirv.word_size";
} // namespace tospirv
} // namespace mlir

#endif // CONVERTTOSPIRV_VECTOR_VECTORTOSPIRV_H
