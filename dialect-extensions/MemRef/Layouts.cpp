//===- Layouts.cpp - Where a memref's elements lie ------------------------===//

#include "Layouts.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::tospirv;

bool tospirv::isView(Operation *op) {
  return isa<memref::CastOp, memref::CollapseShapeOp, memref::ExpandShapeOp,
             memref::ExtractStridedMetadataOp, memref::MemorySpaceCastOp,
             memref::ReinterpretCastOp, memref::SubViewOp, memref::TransposeOp,
             memref::ViewOp, vector::TypeCastOp>(op);
}

void tospirv::applyStaticParts(Type type, ViewLayout &layout) {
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

/// Computes the layout of the result of `view` from that of its operand.
StridedView Layouts::getViewLayout(Operation *view) {
  const StridedView &source = get(view->getOperand(0));
  LayoutBuilder b = getBuilderAfter(view->getResult(0));
  StridedView layout = {tospirv::getViewLayout(b, view, source),
                        source.variable, source.origin};
  if (auto bytes = dyn_cast<memref::ViewOp>(view))
    layout.origin = b.add(source.origin, bytes.getByteShift());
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
