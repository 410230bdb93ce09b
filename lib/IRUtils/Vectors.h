//===- Vectors.h - The vectors that a kernel can hold -----------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_IRUTILS_VECTORS_H
#define CONVERTTOSPIRV_LIB_IRUTILS_VECTORS_H

#include "mlir/IR/BuiltinTypes.h"

namespace mlir::tospirv {

/// Each element of a vector takes a register and instructions of its own.
constexpr int64_t kMaxVectorElements = 1 << 14;

/// Whether a vector has a fixed number of elements, within that limit.
inline bool canTakeApart(VectorType vector) {
  double elements = 1; // A product of dimensions can overflow any integer.
  for (int64_t size : vector.getShape())
    elements *= static_cast<double>(size);
  return !vector.isScalable() && elements <= kMaxVectorElements;
}

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_IRUTILS_VECTORS_H
