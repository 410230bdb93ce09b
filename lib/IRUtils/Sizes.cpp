//===- Sizes.cpp - The sizes of arrays and of their elements --------------===//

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

std::optional<int64_t> tospirv::getNaturalSize(Type type,
                                               unsigned indexBitwidth) {
  if (type.isIndex())
    return indexBitwidth / 8;
  if (type.isIntOrFloat())
    return llvm::bit_ceil(std::max(type.getIntOrFloatBitWidth(), 8U)) / 8;
  int64_t count = 2; // The parts of a complex number.
  if (auto vector = dyn_cast<VectorType>(type)) {
    count = vector.getNumElements();
    type = vector.getElementType();
  } else if (auto complex = dyn_cast<ComplexType>(type)) {
    type = complex.getElementType();
  } else {
    return std::nullopt;
  }
  std::optional<int64_t> size = getNaturalSize(type, indexBitwidth);
  return size ? std::optional(*size * count) : std::nullopt;
}
