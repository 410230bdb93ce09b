//===- Vectors.h - The vectors that a kernel can hold -----------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_IRUTILS_VECTORS_H
#define CONVERTTOSPIRV_LIB_IRUTILS_VECTORS_H

#include "mlir/IR/BuiltinTypes.h"

namespace mlir::tospirv {

/// The largest vector that a kernel may have. A vector is taken apart into
/// pieces that SPIR-V can hold, so the size of the code grows with its
/// elements.
constexpr int64_t kMaxVectorElements = 1 << 14;

/// Whether `vector` has a fixed number of elements, at most
/// `kMaxVectorElements`.
inline bool canTakeApart(VectorType vector) {
  double elements = 1; // A product of dimensions can overflow any integer.
  for (int64_t size : vector.getShape())
    elements *= static_cast<double>(size);
  return !vector.isScalable() && elements <= kMaxVectorElements;
}

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_IRUTILS_VECTORS_H
