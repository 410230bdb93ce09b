//===- Builders.cpp - Common pieces of IR ---------------------------------===//

#include "Compiler/IR/Builders.h"

#include "IRUtils/Sizes.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/Iterators.h"

using namespace mlir;

Value tospirv::buildZero(OpBuilder &builder, Location loc, Type type) {
  if (auto matrix = dyn_cast<gpu::MMAMatrixType>(type)) {
    Type element = matrix.getElementType();
    return gpu::SubgroupMmaConstantMatrixOp::create(
        builder, loc, type, buildZero(builder, loc, element));
  }
  auto complex = dyn_cast<ComplexType>(type);
  if (!complex) {
    TypedAttr zero = builder.getZeroAttr(type);
    if (zero && arith::ConstantOp::isBuildableWith(zero, type))
      return arith::ConstantOp::create(builder, loc, zero);
    // No op that is known here makes a zero of another dialect's type, or of
    // the `si8` of a cooperative matrix.
    return ub::PoisonOp::create(builder, loc, type);
  }
  Attribute zero = builder.getZeroAttr(complex.getElementType());
  return complex::ConstantOp::create(builder, loc, type,
                                     builder.getArrayAttr({zero, zero}));
}

Value tospirv::buildInteger(OpBuilder &builder, Location loc, Type type,
                            int64_t value) {
  TypedAttr constant =
      builder.getIntegerAttr(getElementTypeOrSelf(type), value);
  if (auto vector = dyn_cast<VectorType>(type))
    constant = SplatElementsAttr::get(vector, constant);
  return arith::ConstantOp::create(builder, loc, constant);
}

Value tospirv::buildEmpty(OpBuilder &builder, Location loc,
                          RankedTensorType type, ValueRange sizes) {
  return tensor::EmptyOp::create(builder, loc, type,
                                 getDynamicSizes(type, sizes));
}

Value tospirv::buildAlloc(OpBuilder &builder, Location loc, ShapedType type,
                          ValueRange sizes) {
  return memref::AllocOp::create(
      builder, loc, MemRefType::get(type.getShape(), type.getElementType()),
      getDynamicSizes(type, sizes));
}

linalg::GenericOp
tospirv::buildMap(OpBuilder &builder, Location loc, ValueRange inputs,
                  Value init,
                  function_ref<Value(OpBuilder &, ValueRange)> element) {
  auto type = cast<ShapedType>(init.getType());
  SmallVector<Type> resultTypes(isa<TensorType>(type) ? 1 : 0, type);
  SmallVector<AffineMap> maps(inputs.size() + 1,
                              builder.getMultiDimIdentityMap(type.getRank()));
  SmallVector<utils::IteratorType> iterators(type.getRank(),
                                             utils::IteratorType::parallel);
  return linalg::GenericOp::create(
      builder, loc, resultTypes, inputs, init, maps, iterators,
      [&](OpBuilder &body, Location, ValueRange elements) {
        linalg::YieldOp::create(body, loc, element(body, elements));
      });
}

linalg::GenericOp tospirv::buildCopy(OpBuilder &builder, Location loc,
                                     Value source, Value init) {
  return buildMap(builder, loc, source, init,
                  [](OpBuilder &, ValueRange elements) { return elements[0]; });
}

Value tospirv::buildFill(OpBuilder &builder, Location loc, ValueRange sizes,
                         TypedAttr constant) {
  Value element = arith::ConstantOp::create(builder, loc, constant);
  Value init = buildEmpty(builder, loc, getTensorType(sizes, element), sizes);
  return buildMap(builder, loc, {}, init,
                  [&](OpBuilder &, ValueRange) { return element; })
      .getResult(0);
}

SmallVector<Value> tospirv::buildLoopIndices(OpBuilder &builder, Location loc,
                                             int64_t count) {
  return llvm::map_to_vector(llvm::seq(count), [&](int64_t loop) -> Value {
    return linalg::IndexOp::create(builder, loc, loop);
  });
}

void tospirv::eraseDeadOps(Operation *root) {
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (op != root && isOpTriviallyDead(op))
      op->erase();
  });
}

RankedTensorType tospirv::getTensorType(ValueRange sizes, Value like) {
  return RankedTensorType::get(
      llvm::map_to_vector(sizes,
                          [](Value size) {
                            return getConstantIntValue(size).value_or(
                                ShapedType::kDynamic);
                          }),
      getElementTypeOrSelf(like));
}

Value tospirv::buildIndexCast(OpBuilder &builder, Type type, Value value) {
  if (value.getType() == type)
    return value;
  return getValueOrCreateCastToIndexLike(builder, value.getLoc(), type, value);
}

Value tospirv::buildBox(OpBuilder &builder, Location loc, Value scalar) {
  auto extract = scalar.getDefiningOp<tensor::ExtractOp>();
  if (extract && extract.getIndices().empty())
    return extract.getTensor();
  return tensor::FromElementsOp::create(
      builder, loc, RankedTensorType::get({}, scalar.getType()), scalar);
}
