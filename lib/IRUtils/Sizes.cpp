//===- Sizes.cpp - Lists of sizes -----------------------------------------===//

#include "IRUtils/Sizes.h"


using namespace mlir;
using namespace mlir::tospirv;

SmallVector<Value> tospirv::getDynamicSizes(ShapedType type, ValueRange sizes) {
  SmallVector<Value> result;
  for (auto [dim, size] : llvm::enumerate(sizes))
    if (type.isDynamicDim(dim))
      result.push_back(size);
  return result;
}

SmallVector<Value> tospirv::dropDims(ArrayRef<Value> values,
                                     const llvm::SmallBitVector &dropped) {
  SmallVector<Value> result;
  for (auto [dim, value] : llvm::enumerate(values))
    if (!dropped.test(dim))
      result.push_back(value);
  return result;
}
