//===- ScatterOps.h - Updates at computed places ----------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_COMPILER_IR_SCATTEROPS_H
#define CONVERTTOSPIRV_LIB_COMPILER_IR_SCATTEROPS_H

#include "Compiler/IR/Dialect.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

#define GET_ATTRDEF_CLASSES
#include "Compiler/IR/ScatterAttributes.h.inc"

#define GET_OP_CLASSES
#include "Compiler/IR/ScatterOps.h.inc"

namespace mlir::tospirv {

/// Builds a scatter whose updates replace the old elements.
ScatterOp buildOverwrite(OpBuilder &builder, Location loc, Value updates,
                         Value dest, ValueRange indices, ArrayRef<int64_t> dims,
                         bool unique);

/// `whole` has an entry for each dimension of a scatter's destination. These
/// return the entries of the dimensions in `dims`, and those of the others.
template <typename T>
SmallVector<T, 4> getIndexedPart(ArrayRef<T> whole, ArrayRef<int64_t> dims) {
  return llvm::map_to_vector<4>(dims, [&](int64_t dim) { return whole[dim]; });
}
template <typename T>
SmallVector<T, 4> getSlicePart(ArrayRef<T> whole, ArrayRef<int64_t> dims) {
  SmallVector<T, 4> slice(whole);
  for (int64_t dim : llvm::reverse(dims))
    slice.erase(slice.begin() + dim);
  return slice;
}

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_COMPILER_IR_SCATTEROPS_H
