//===- MultiplyAdds.h - Sums of products ------------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_MULTIPLYADDS_H
#define CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_MULTIPLYADDS_H

#include "Bundle/TargetDescription.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tospirv {

/// The pairs of bytes that one dot-product instruction takes.
constexpr size_t kDotProductLength = 4;

/// Rewrites `accumulator + a * b` in the body of `op` as a `math.fma`, for f32
/// and f64. That is one instruction, and rounds once.
void fuseMultiplyAdds(linalg::GenericOp op);

/// Whether `op` is best computed with `buildDotProduct`.
bool usesDotProducts(linalg::GenericOp op, const TargetDescription &target);

/// Adds the products of signed bytes to `sum`.
Value buildDotProduct(OpBuilder &builder, Location loc, ValueRange lhs,
                      ValueRange rhs, Value sum);

/// Adds the products of the four signed bytes in two words to `sum`.
Value buildPackedDotProduct(OpBuilder &builder, Location loc, Value lhs,
                            Value rhs, Value sum);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_EMIT_SKELETONS_MULTIPLYADDS_H
