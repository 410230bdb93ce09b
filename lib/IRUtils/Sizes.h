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

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_IRUTILS_SIZES_H
