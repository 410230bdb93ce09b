//===- Temporaries.cpp - Memory that a kernel allocates -------------------===//

#include "Compiler/Placement/Temporaries.h"

#include "Compiler/IR/PassBase.h"
#include "Compiler/IR/Views.h"
#include "Compiler/Placement/BoundBuilder.h"

using namespace mlir;
using namespace mlir::tospirv;

bool tospirv::isAllocation(Operation *op) {
  return isa<memref::AllocOp, memref::AllocaOp>(op);
}

//===----------------------------------------------------------------------===//
// Sizes
//===----------------------------------------------------------------------===//

static MemRefType getResultType(Operation *op) {
  return cast<MemRefType>(op->getResult(0).getType());
}

Value tospirv::buildCapacity(Operation *allocation, Operation *owner,
                             Ranges &ranges) {
  BoundBuilder bounds(owner, ranges);
  IndexArithmetic &math = bounds.getMath();
  Value capacity = math.constant(1);
  for (int64_t size : getResultType(allocation).getShape())
    if (ShapedType::isStatic(size))
      capacity = math.mul(capacity, math.constant(size));
  for (Value size : allocation->getOperands()) {
    Value bound = bounds.getUpperBound(size);
    if (!bound)
      return {};
    // No array is larger than this, and so the product cannot wrap around.
    Value limit = math.constant(int64_t(1) << 31);
    bound = math.getBuilder().createOrFold<arith::MaxSIOp>(math.getLoc(), bound,
                                                           math.constant(0));
    capacity = math.min(math.mul(capacity, math.min(bound, limit)), limit);
  }
  return capacity;
}

//===----------------------------------------------------------------------===//
// Places
//===----------------------------------------------------------------------===//

static bool givesMemRef(Operation *op) {
  return llvm::any_of(op->getResultTypes(), llvm::IsaPred<MemRefType>);
}

bool tospirv::canTakeOffset(Operation *allocation) {
  return llvm::all_of(allocation->getUsers(), [](Operation *user) {
    return !givesMemRef(user) ||
           (isMemRefView(user) && !isa<memref::ReinterpretCastOp>(user) &&
            canTakeOffset(user));
  });
}

static MemRefType withDynamicOffset(MemRefType type) {
  return MemRefType::Builder(type).setLayout(
      StridedLayoutAttr::get(type.getContext(), ShapedType::kDynamic,
                             type.getStridesAndOffset().first));
}

/// Passes the memory space of `memref` on to the types of its views, and also a
/// dynamic offset if it `isShifted`.
static void retypeViews(Value memref, bool isShifted) {
  auto source = cast<MemRefType>(memref.getType());
  for (Operation *view :
       llvm::make_filter_range(memref.getUsers(), givesMemRef)) {
    MemRefType type = getResultType(view);
    if (isShifted) {
      type = withDynamicOffset(type);
      // A reshape of a strided memref has its own rule for unit dimensions.
      if (auto collapse = dyn_cast<memref::CollapseShapeOp>(view))
        type = memref::CollapseShapeOp::computeCollapsedType(
            source, collapse.getReassociationIndices());
      else if (auto expand = dyn_cast<memref::ExpandShapeOp>(view))
        type = *memref::ExpandShapeOp::computeExpandedType(
            source, type.getShape(), expand.getReassociationIndices());
    }
    view->getResult(0).setType(
        MemRefType::Builder(type).setMemorySpace(source.getMemorySpace()));
    retypeViews(view->getResult(0), isShifted);
  }
}

void tospirv::placeIn(Operation *allocation, Value memory, Value offset) {
  IRRewriter rewriter(allocation);
  IndexArithmetic math(rewriter, allocation->getLoc());
  MemRefType type =
      MemRefType::Builder(getResultType(allocation))
          .setMemorySpace(cast<MemRefType>(memory.getType()).getMemorySpace());
  SmallVector<Value> sizes = math.get(
      getMixedValues(type.getShape(), allocation->getOperands(), rewriter));
  Value view = buildView(rewriter, allocation->getLoc(),
                         offset ? withDynamicOffset(type) : type,
                         {sizes, memory, offset ? offset : math.constant(0),
                          math.getRowMajorStrides(sizes)});
  rewriter.replaceOp(allocation, view);
  retypeViews(view, /*isShifted=*/offset != nullptr);
}

void tospirv::setMemorySpace(Operation *allocation, Attribute space) {
  IRRewriter rewriter(allocation);
  MemRefType type =
      MemRefType::Builder(getResultType(allocation)).setMemorySpace(space);
  Value moved = rewriter.replaceOpWithNewOp<memref::AllocOp>(
      allocation, type, allocation->getOperands());
  retypeViews(moved, /*isShifted=*/false);
}
