//===- ElementBuilder.cpp - Vectors, element by element -------------------===//

#include "ConvertToSPIRV/ElementBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::tospirv;

SmallVector<Value> ElementBuilder::split(Value value) {
  SmallVector<Value> elements;
  if (value && isa<VectorType>(value.getType()))
    createOrFold<vector::ToElementsOp>(elements, value);
  else if (value)
    elements.push_back(value);
  return elements;
}

Value ElementBuilder::join(Type type, ValueRange elements) {
  if (!isa<VectorType>(type))
    return elements.front();
  return vector::FromElementsOp::create(*this, type, elements);
}

Value ElementBuilder::getIndex(int64_t value) {
  return arith::ConstantIndexOp::create(*this, value);
}

void tospirv::forEachPosition(ArrayRef<int64_t> shape,
                              function_ref<void(ArrayRef<int64_t>)> visit) {
  SmallVector<int64_t> strides = computeSuffixProduct(shape);
  for (int64_t index : llvm::seq(ShapedType::getNumElements(shape)))
    visit(delinearize(index, strides));
}

int64_t tospirv::getLinearIndex(ArrayRef<int64_t> shape,
                                ArrayRef<int64_t> position) {
  int64_t index = 0;
  for (auto [size, step] : llvm::zip_equal(shape, position))
    index = index * size + step;
  return index;
}
