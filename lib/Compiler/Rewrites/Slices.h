//===- Slices.h - Parts of a tensor -----------------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_REWRITES_SLICES_H
#define CONVERTTOSPIRV_LIB_COMPILER_REWRITES_SLICES_H

#include "mlir/IR/Builders.h"

namespace mlir::tospirv {

/// Builds a `tensor.extract_slice`, whose `type` may be null unless it drops
/// dimensions. That op cannot have a source with a static size of 0, since
/// even the offset 0 is out of bounds there. So this then builds a
/// `tensor.empty`.
Value buildSlice(OpBuilder &builder, Location loc, RankedTensorType type,
                 Value tensor, ArrayRef<OpFoldResult> offsets,
                 ArrayRef<OpFoldResult> sizes, ArrayRef<OpFoldResult> strides);

/// Builds the slice of `tensor` that has `count` indices of `dim` from `start`
/// on, and all indices of the other dimensions.
Value buildSliceAlong(OpBuilder &builder, Location loc, Value tensor,
                      unsigned dim, OpFoldResult start, OpFoldResult count);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_REWRITES_SLICES_H
