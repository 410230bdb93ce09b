//===- Layouts.cpp - Where a memref's elements lie ------------------------===//

#include "Layouts.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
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

bool tospirv::isView(Operation *op) {
  return isa<memref::CastOp, memref::CollapseShapeOp, memref::ExpandShapeOp,
             memref::ExtractStridedMetadataOp, memref::ReinterpretCastOp,
             memref::SubViewOp, memref::TransposeOp, memref::ViewOp,
             vector::TypeCastOp>(op);
}

/// Overwrites each part of `layout` that `type` states.
static void applyStaticParts(Type type, StridedView &layout) {
  auto memref = dyn_cast<MemRefType>(type);
  if (!memref)
    return;
  Builder b(type.getContext());
  auto apply = [&](int64_t number, OpFoldResult &part) {
    if (ShapedType::isStatic(number))
      part = b.getIndexAttr(number);
  };
  layout.sizes.resize(memref.getRank());
  layout.strides.resize(memref.getRank());
  for (auto [size, part] : llvm::zip(memref.getShape(), layout.sizes))
    apply(size, part);
  SmallVector<int64_t> strides;
  int64_t offset = 0;
  if (failed(memref.getStridesAndOffset(strides, offset)))
    return;
  apply(offset, layout.offset);
  for (auto [stride, part] : llvm::zip(strides, layout.strides))
    apply(stride, part);
}

static LayoutBuilder getBuilderAfter(Value value) {
  LayoutBuilder b(value.getLoc(), value.getContext());
  b.setInsertionPointAfterValue(value);
  return b;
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
static OpFoldResult getGroupStride(LayoutBuilder &b, const StridedView &source,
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

/// Computes the layout of the result of `view` from that of its operand.
StridedView Layouts::getViewLayout(Operation *view) {
  const StridedView &source = get(view->getOperand(0));
  LayoutBuilder b = getBuilderAfter(view->getResult(0));
  OpFoldResult zero = b.getIndexAttr(0), one = b.getIndexAttr(1);
  StridedView layout = {source.variable, source.origin, source.offset, {}, {}};
  llvm::TypeSwitch<Operation *>(view)
      .Case([&](memref::CastOp) { layout = source; })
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
        layout.origin = b.add(source.origin, op.getByteShift());
        llvm::append_range(layout.sizes, getMixedValues(op.getType().getShape(),
                                                        op.getSizes(), b));
        appendDenseStrides(b, layout.sizes, one, layout.strides);
      })
      .Case([&](vector::TypeCastOp op) {
        appendDenseStrides(
            b, getAsIndexOpFoldResult(b.getContext(), op.getType().getShape()),
            one, layout.strides);
      });
  applyStaticParts(view->getResult(0).getType(), layout);
  return layout;
}

void Layouts::addVariable(Value memref, int64_t number) {
  Builder b(memref.getContext());
  auto layout = std::make_unique<StridedView>();
  layout->variable = b.getIndexAttr(number);
  layout->origin = b.getIndexAttr(0);
  // Poison may enter a merge, which needs an offset and strides from it. It may
  // not be accessed, so any will do.
  if (auto type = dyn_cast<MemRefType>(memref.getType());
      type && memref.getDefiningOp<ub::PoisonOp>()) {
    layout->offset = layout->origin;
    layout->strides.assign(type.getRank(), layout->origin);
  }
  applyStaticParts(memref.getType(), *layout);
  layouts[memref] = std::move(layout);
}

/// The vector of a merge starts with the variable, the origin and the offset.
constexpr int64_t kNumLeadingParts = 3;

static VectorType getPackedType(Value memref) {
  int64_t rank = cast<MemRefType>(memref.getType()).getRank();
  return VectorType::get(kNumLeadingParts + 2 * rank,
                         IndexType::get(memref.getContext()));
}

void Layouts::addMerge(Value memref, bool hasKnownSizes) {
  LayoutBuilder b = getBuilderAfter(memref);
  auto placeholder =
      UnrealizedConversionCastOp::create(b, getPackedType(memref), memref);
  placeholders.push_back(placeholder);
  ValueRange parts =
      vector::ToElementsOp::create(b, placeholder.getResult(0)).getResults();

  size_t rank = (parts.size() - kNumLeadingParts) / 2;
  auto layout = std::make_unique<StridedView>();
  layout->variable = parts[0];
  layout->origin = parts[1];
  layout->offset = parts[2];
  llvm::append_range(layout->strides, parts.slice(kNumLeadingParts, rank));
  if (hasKnownSizes)
    llvm::append_range(layout->sizes, parts.take_back(rank));
  applyStaticParts(memref.getType(), *layout);
  layouts[memref] = std::move(layout);
}

const StridedView &Layouts::get(Value memref) {
  // Walk back through the views to a layout that is known, and then forward.
  SmallVector<Operation *> views;
  for (Value value = memref; !layouts.contains(value);
       value = views.back()->getOperand(0))
    views.push_back(value.getDefiningOp());
  for (Operation *view : llvm::reverse(views)) {
    auto layout = std::make_unique<StridedView>(getViewLayout(view));
    layouts[view->getResult(0)] = std::move(layout);
  }
  return *layouts[memref];
}

Value Layouts::pack(OpOperand &operand) {
  const StridedView &layout = get(operand.get());
  LayoutBuilder b(operand.getOwner()->getLoc(), operand.getOwner());
  SmallVector<OpFoldResult> parts = {layout.variable, layout.origin,
                                     layout.offset};
  llvm::append_range(parts, layout.strides);
  if (llvm::is_contained(parts, OpFoldResult()))
    return {};
  // An unknown size is passed as 0. The merge was then added without
  // `hasKnownSizes`, and does not read it.
  for (OpFoldResult size : layout.sizes)
    parts.push_back(size ? size : b.getIndexAttr(0));
  return vector::FromElementsOp::create(
      b, getPackedType(operand.get()),
      getValueOrCreateConstantIndexOp(b, b.getLoc(), parts));
}

void Layouts::retypeMerges() {
  for (Operation *placeholder : placeholders) {
    Value merged = placeholder->getOperand(0);
    merged.setType(placeholder->getResult(0).getType());
    placeholder->getResult(0).replaceAllUsesWith(merged);
    placeholder->erase();
  }
  placeholders.clear();
}
