//===- Sizes.h - The sizes of arrays and of their elements ------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_IRUTILS_SIZES_H
#define CONVERTTOSPIRV_LIB_IRUTILS_SIZES_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/ValueRange.h"
#include "llvm/ADT/SmallBitVector.h"

namespace mlir::tospirv {

/// Given one size for each dimension of `type`, returns those of the dynamic
/// dimensions, as `memref.alloc` and `tensor.empty` take them.
SmallVector<Value> getDynamicSizes(ShapedType type, ValueRange sizes);

/// Returns those of `values` whose bit in `dropped` is not set.
SmallVector<Value> dropDims(ArrayRef<Value> values,
                            const llvm::SmallBitVector &dropped);

/// Returns how many bytes an element of `type` takes in a buffer, or nothing if
/// it is not a number or a vector. An `index` has `indexBitwidth` bits. The
/// width of any other scalar is rounded up to a power of two of at least 8.
std::optional<int64_t> getNaturalSize(Type type, unsigned indexBitwidth = 32);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_IRUTILS_SIZES_H
