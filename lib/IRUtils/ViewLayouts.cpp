//===- ViewLayouts.cpp - Where the elements of a view lie -----------------===//

#include "IRUtils/ViewLayouts.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tospirv;

Value LayoutBuilder::getValue(OpFoldResult number) {
  return getValueOrCreateConstantIndexOp(*this, getLoc(), number);
}

/// The product or sum of two constants, wrapping as indices do.
template <typename Operator>
static OpFoldResult foldConstants(Builder &b, OpFoldResult lhs,
                                  OpFoldResult rhs) {
  std::optional<int64_t> left = getConstantIntValue(lhs);
  std::optional<int64_t> right = getConstantIntValue(rhs);
  if (!left || !right)
    return {};
  return b.getIndexAttr(static_cast<int64_t>(Operator()(*left, *right)));
}

OpFoldResult LayoutBuilder::add(OpFoldResult lhs, OpFoldResult rhs) {
  if (!lhs || !rhs)
    return {};
  if (isZeroInteger(lhs) || isZeroInteger(rhs))
    return isZeroInteger(lhs) ? rhs : lhs;
  if (OpFoldResult sum = foldConstants<std::plus<uint64_t>>(*this, lhs, rhs))
    return sum;
  Value left = getValue(lhs);
  return arith::AddIOp::create(*this, left, getValue(rhs)).getResult();
}

OpFoldResult LayoutBuilder::mul(OpFoldResult lhs, OpFoldResult rhs) {
  if ((lhs && isZeroInteger(lhs)) || (rhs && isZeroInteger(rhs)))
    return getIndexAttr(0);
  if (!lhs || !rhs)
    return {};
  if (isOneInteger(lhs) || isOneInteger(rhs))
    return isOneInteger(lhs) ? rhs : lhs;
  if (OpFoldResult product =
          foldConstants<std::multiplies<uint64_t>>(*this, lhs, rhs))
    return product;
  Value left = getValue(lhs);
  return arith::MulIOp::create(*this, left, getValue(rhs)).getResult();
}

OpFoldResult LayoutBuilder::div(OpFoldResult lhs, int64_t rhs) {
  if (std::optional<int64_t> constant = getConstantIntValue(lhs))
    return getIndexAttr(*constant / rhs);
  if (rhs == 1)
    return lhs;
  return arith::DivUIOp::create(*this, cast<Value>(lhs),
                                getValue(getIndexAttr(rhs)))
      .getResult();
}

/// The strides of a dense array of `sizes` whose last stride is `stride`.
static void appendDenseStrides(LayoutBuilder &b, ArrayRef<OpFoldResult> sizes,
                               OpFoldResult stride,
                               SmallVectorImpl<OpFoldResult> &strides) {
  size_t first = strides.size();
  strides.append(sizes.size(), stride);
  for (size_t dim = sizes.size(); dim > 1; --dim)
    strides[first + dim - 2] = b.mul(strides[first + dim - 1], sizes[dim - 1]);
}

/// Returns the stride of the dimension that `group` collapses to. It is that of
/// the group's last dimension whose size is not 1, since a dimension of size 1
/// may have any stride. Where a size is dynamic, the choice is a select.
static OpFoldResult getGroupStride(LayoutBuilder &b, const ViewLayout &source,
                                   ArrayRef<int64_t> group) {
  OpFoldResult stride = source.strides[group.front()];
  for (int64_t dim : group.drop_front()) {
    OpFoldResult size = source.sizes[dim], inner = source.strides[dim];
    if (size && isOneInteger(size))
      continue;
    if (!size || !stride || !inner || getConstantIntValue(size)) {
      stride = inner;
      continue;
    }
    Value isUnit =
        arith::CmpIOp::create(b, arith::CmpIPredicate::eq, cast<Value>(size),
                              b.getValue(b.getIndexAttr(1)));
    Value outer = b.getValue(stride);
    stride = b.createOrFold<arith::SelectOp>(isUnit, outer, b.getValue(inner));
  }
  return stride;
}

ViewLayout tospirv::getViewLayout(LayoutBuilder &b, Operation *view,
                                  const ViewLayout &source) {
  OpFoldResult zero = b.getIndexAttr(0), one = b.getIndexAttr(1);
  ViewLayout layout = {source.offset, {}, {}};
  llvm::TypeSwitch<Operation *>(view)
      .Case([&](memref::ExtractStridedMetadataOp) { layout.offset = zero; })
      .Case([&](memref::ReinterpretCastOp op) {
        layout.offset = op.getMixedOffsets().front();
        llvm::append_range(layout.sizes, op.getMixedSizes());
        llvm::append_range(layout.strides, op.getMixedStrides());
      })
      .Case([&](memref::SubViewOp op) {
        llvm::SmallBitVector dropped = op.getDroppedDims();
        for (auto [dim, offset, size, step, stride] :
             llvm::enumerate(op.getMixedOffsets(), op.getMixedSizes(),
                             op.getMixedStrides(), source.strides)) {
          layout.offset = b.add(layout.offset, b.mul(offset, stride));
          if (dropped.test(dim))
            continue;
          layout.sizes.push_back(size);
          layout.strides.push_back(b.mul(step, stride));
        }
      })
      .Case([&](memref::TransposeOp op) {
        for (unsigned dim : llvm::seq(op.getPermutation().getNumResults())) {
          unsigned from = op.getPermutation().getDimPosition(dim);
          layout.sizes.push_back(source.sizes[from]);
          layout.strides.push_back(source.strides[from]);
        }
      })
      .Case([&](memref::ExpandShapeOp op) {
        llvm::append_range(layout.sizes, op.getMixedOutputShape());
        for (auto [group, stride] :
             llvm::zip(op.getReassociationIndices(), source.strides))
          appendDenseStrides(
              b, ArrayRef(layout.sizes).slice(group.front(), group.size()),
              stride, layout.strides);
      })
      .Case([&](memref::CollapseShapeOp op) {
        for (ArrayRef<int64_t> group : op.getReassociationIndices()) {
          OpFoldResult size = one;
          for (int64_t dim : group)
            size = b.mul(size, source.sizes[dim]);
          layout.sizes.push_back(size);
          layout.strides.push_back(getGroupStride(b, source, group));
        }
      })
      .Case([&](memref::ViewOp op) {
        llvm::append_range(layout.sizes, getMixedValues(op.getType().getShape(),
                                                        op.getSizes(), b));
        appendDenseStrides(b, layout.sizes, one, layout.strides);
      })
      .Case([&](vector::TypeCastOp op) {
        appendDenseStrides(
            b, getAsIndexOpFoldResult(b.getContext(), op.getType().getShape()),
            one, layout.strides);
      })
      .Default([&](Operation *) { layout = source; });
  return layout;
}
