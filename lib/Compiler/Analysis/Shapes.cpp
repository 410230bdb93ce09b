//===- Shapes.cpp - Sizes and layouts as index values ---------------------===//

#include "Compiler/Analysis/Shapes.h"

#include "Compiler/IR/Dialect.h"
#include "ConvertToSPIRV/Compiler/Analysis/SizeBuilder.h"
#include "IRUtils/Sizes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tospirv;

/// Returns the sizes of `result` in terms of the operands of its op, or nothing
/// if they are known only once the op has run.
SmallVector<Value> ShapeResolver::deriveSizes(OpResult result,
                                              OpBuilder &builder) {
  Operation *op = result.getOwner();
  if (auto array = dyn_cast<ArrayOpInterface>(op)) {
    SizeBuilder sizes(builder, op, *this);
    return array.buildResultSizes(result, sizes);
  }
  if (auto inPlace = dyn_cast<DestinationStyleOpInterface>(op))
    return llvm::to_vector(getSizes(inPlace.getTiedOpOperand(result)->get()));
  return {};
}

Layout ShapeResolver::deriveView(Operation *view, ArrayRef<Value> sizes,
                                 IndexArithmetic &math) {
  Layout layout = getLayout(view->getOperand(0));
  SmallVector<Value> source = layout.strides;
  TypeSwitch<Operation *>(view)
      .Case([&](memref::ReinterpretCastOp op) {
        layout.offset = math.get(op.getMixedOffsets().front());
        layout.strides = math.get(op.getMixedStrides());
      })
      .Case([&](memref::SubViewOp op) {
        layout.offset = math.linearize(layout.offset,
                                       math.get(op.getMixedOffsets()), source);
        for (auto [stride, step] : llvm::zip(source, op.getMixedStrides()))
          stride = math.mul(stride, math.get(step));
        layout.strides = dropDims(source, op.getDroppedDims());
      })
      .Case([&](memref::TransposeOp op) {
        layout.strides =
            applyPermutationMap<Value>(op.getPermutation(), source);
      })
      .Case([&](memref::ExpandShapeOp op) {
        layout.strides.assign(sizes.size(), math.constant(1));
        for (auto [stride, group] :
             llvm::zip(source, op.getReassociationIndices())) {
          for (int64_t dim : llvm::reverse(group)) {
            layout.strides[dim] = stride;
            stride = math.mul(stride, sizes[dim]);
          }
        }
      })
      .Case([&](memref::CollapseShapeOp op) {
        // The innermost size other than 1 decides: the others' strides follow
        // from it, and that of a size 1 is arbitrary.
        layout.strides.clear();
        for (ArrayRef<int64_t> group : op.getReassociationIndices()) {
          Value stride = source[group.front()], one = math.constant(1);
          for (int64_t dim : group.drop_front()) {
            Value isUnit =
                math.sub(one, math.min(math.sub(layout.sizes[dim], one), one));
            stride = math.add(source[dim],
                              math.mul(isUnit, math.sub(stride, source[dim])));
          }
          layout.strides.push_back(stride);
        }
      });
  layout.sizes.assign(sizes);
  return layout;
}

const Layout &ShapeResolver::getLayout(Value shaped) {
  if (const Layout *known = layouts.lookup(shaped))
    return *known;

  // What follows from an op's operands goes before it, where a kernel that
  // replaces the op can use it.
  auto type = cast<ShapedType>(shaped.getType());
  Location loc = shaped.getLoc();
  Operation *definition = shaped.getDefiningOp();
  OpBuilder builder = definition
                          ? OpBuilder(definition)
                          : OpBuilder::atBlockBegin(shaped.getParentBlock());
  IndexArithmetic math(builder, loc);

  Layout layout;
  if (definition && !type.hasStaticShape()) {
    layout.sizes = deriveSizes(cast<OpResult>(shaped), builder);
    if (layout.sizes.empty())
      builder.setInsertionPointAfter(definition);
  }
  layout.sizes.resize(type.getRank());
  for (auto [dim, size] : llvm::enumerate(layout.sizes)) {
    if (!type.isDynamicDim(dim))
      size = math.constant(type.getDimSize(dim));
    else if (!size)
      size = linalg::createOrFoldDimOp(builder, loc, shaped, dim);
  }

  if (isMemRefView(definition)) {
    layout = deriveView(definition, layout.sizes, math);
  } else if (isa<MemRefType>(type)) {
    layout.base = shaped;
    layout.offset = math.constant(0);
    layout.strides = math.getRowMajorStrides(layout.sizes);
  }
  return *(layouts[shaped] = &storage.emplace_back(std::move(layout)));
}

SmallVector<Value> ShapeResolver::getLoopSizes(Operation *linalgOp) {
  auto op = cast<linalg::LinalgOp>(linalgOp);
  SmallVector<Value> loops(op.getNumLoops());
  // Outputs come first, so that every element of them is written, but a static
  // size is better than a dynamic one.
  for (OpOperand &operand : llvm::reverse(op->getOpOperands())) {
    AffineMap map = op.getMatchingIndexingMap(&operand);
    for (auto [dim, expr] : llvm::enumerate(map.getResults())) {
      auto loop = dyn_cast<AffineDimExpr>(expr);
      if (!loop)
        continue;
      Value &known = loops[loop.getPosition()];
      Value size = getSizes(operand.get())[dim];
      if (!known || (!getConstantIntValue(known) && getConstantIntValue(size)))
        known = size;
    }
  }
  return loops;
}
