//===- IndexArithmetic.cpp - Arithmetic on index values -------------------===//

#include "ConvertToSPIRV/IndexArithmetic.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;
using namespace mlir::tospirv;

Value IndexArithmetic::constant(int64_t value) {
  return arith::ConstantIndexOp::create(builder, loc, value);
}

Value IndexArithmetic::get(OpFoldResult value) {
  return getValueOrCreateConstantIndexOp(builder, loc, value);
}

SmallVector<Value> IndexArithmetic::get(ArrayRef<OpFoldResult> values) {
  return getValueOrCreateConstantIndexOp(builder, loc, values);
}

Value IndexArithmetic::add(Value lhs, Value rhs) {
  return builder.createOrFold<arith::AddIOp>(loc, lhs, rhs);
}

Value IndexArithmetic::sub(Value lhs, Value rhs) {
  return builder.createOrFold<arith::SubIOp>(loc, lhs, rhs);
}

Value IndexArithmetic::mul(Value lhs, Value rhs) {
  return builder.createOrFold<arith::MulIOp>(loc, lhs, rhs);
}

Value IndexArithmetic::div(Value lhs, Value rhs) {
  return builder.createOrFold<arith::DivUIOp>(loc, lhs, rhs);
}

Value IndexArithmetic::ceilDiv(Value lhs, Value rhs) {
  return div(add(lhs, sub(rhs, constant(1))), rhs);
}

Value IndexArithmetic::rem(Value lhs, Value rhs) {
  return builder.createOrFold<arith::RemUIOp>(loc, lhs, rhs);
}

Value IndexArithmetic::min(Value lhs, Value rhs) {
  return builder.createOrFold<arith::MinUIOp>(loc, lhs, rhs);
}

Value IndexArithmetic::max(Value lhs, Value rhs) {
  return builder.createOrFold<arith::MaxUIOp>(loc, lhs, rhs);
}

Value IndexArithmetic::countTrips(Value lower, Value upper, Value step) {
  Value end = builder.createOrFold<arith::MaxSIOp>(loc, upper, lower);
  return builder.createOrFold<arith::CeilDivUIOp>(loc, sub(end, lower), step);
}

Value IndexArithmetic::product(ValueRange values) {
  Value result = constant(1);
  for (Value value : values)
    result = mul(result, value);
  return result;
}

Value IndexArithmetic::linearize(Value offset, ValueRange indices,
                                 ValueRange strides) {
  for (auto [index, stride] : llvm::zip_equal(indices, strides))
    offset = add(offset, mul(index, stride));
  return offset;
}

SmallVector<Value> IndexArithmetic::getRowMajorStrides(ValueRange sizes) {
  SmallVector<Value> strides(sizes.size(), constant(1));
  for (size_t dim = sizes.size(); dim > 1; --dim)
    strides[dim - 2] = mul(strides[dim - 1], sizes[dim - 1]);
  return strides;
}
