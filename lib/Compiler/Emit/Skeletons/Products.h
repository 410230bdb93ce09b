//===- Products.h - Sums of products ----------------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_PRODUCTS_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_PRODUCTS_H

#include "Bundle/TargetDescription.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// The pairs of bytes that one dot-product instruction takes.
constexpr size_t kDotProductLength = 4;

/// Accumulates products with one rounding, as devices do fastest.
void fuseMultiplyAdds(linalg::GenericOp op);

/// Whether `op` is best computed with `buildDotProduct`.
bool usesDotProducts(linalg::GenericOp op, const TargetDescription &target);

/// Adds the products of signed bytes to `sum`.
Value buildDotProduct(OpBuilder &builder, Location loc, ValueRange lhs,
                      ValueRange rhs, Value sum);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_PRODUCTS_H
