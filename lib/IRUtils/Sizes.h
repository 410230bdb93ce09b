//===- Sizes.h - Lists of sizes ---------------------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_IRUTILS_SIZES_H
#define CONVERTTOSPIRV_LIB_IRUTILS_SIZES_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/ValueRange.h"
#include "llvm/ADT/SmallBitVector.h"

namespace mlir::tospirv {

/// Returns those of `sizes` that are dynamic in `type`.
SmallVector<Value> getDynamicSizes(ShapedType type, ValueRange sizes);

/// Returns those of `values` whose bit in `dropped` is not set.
SmallVector<Value> dropDims(ArrayRef<Value> values,
                            const llvm::SmallBitVector &dropped);

/// Returns the bytes that an element takes in a buffer, or nothing for a type
/// that has no layout. An `index` takes 4, and a narrow scalar a whole byte.
std::optional<int64_t> getNaturalSize(Type type);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_IRUTILS_SIZES_H
