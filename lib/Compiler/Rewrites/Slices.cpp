//===- Slices.cpp - Parts of a tensor -------------------------------------===//

#include "Compiler/Rewrites/Slices.h"

#include "Compiler/Analysis/Shapes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::tospirv;

Value tospirv::buildSlice(OpBuilder &builder, Location loc,
                          RankedTensorType type, Value tensor,
                          ArrayRef<OpFoldResult> offsets,
                          ArrayRef<OpFoldResult> sizes,
                          ArrayRef<OpFoldResult> strides) {
  auto source = cast<RankedTensorType>(tensor.getType());
  if (!llvm::is_contained(source.getShape(), 0))
    return tensor::ExtractSliceOp::create(builder, loc, type, tensor, offsets,
                                          sizes, strides);
  auto [shape, dynamicSizes] = decomposeMixedValues(sizes);
  return tensor::EmptyOp::create(
      builder, loc, type ? type : source.clone(shape), dynamicSizes);
}

Value tospirv::buildSliceAlong(OpBuilder &builder, Location loc, Value tensor,
                               unsigned dim, OpFoldResult start,
                               OpFoldResult count) {
  SmallVector<OpFoldResult> sizes =
      getAsOpFoldResult(ShapeResolver().getSizes(tensor));
  SmallVector<OpFoldResult> offsets(sizes.size(), builder.getIndexAttr(0));
  SmallVector<OpFoldResult> strides(sizes.size(), builder.getIndexAttr(1));
  offsets[dim] = start;
  sizes[dim] = count;
  return buildSlice(builder, loc, /*type=*/nullptr, tensor, offsets, sizes,
                    strides);
}
