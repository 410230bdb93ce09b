//===- Shapes.cpp - Sizes and layouts as index values ---------------------===//

#include "Compiler/Analysis/Shapes.h"

#include "Compiler/IR/Dialect.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tospirv;

/// Returns the sizes of `result` in terms of the operands of its op, or nothing
/// if they are known only once the op has run.
SmallVector<Value> ShapeResolver::deriveSizes(OpResult result,
                                              IndexArithmetic &math) {
  using Sizes = SmallVector<Value>;
  auto sizesOf = [&](Value value) { return Sizes(getSizes(value)); };
  return TypeSwitch<Operation *, Sizes>(result.getOwner())
      .Case<tensor::EmptyOp, memref::AllocOp, memref::AllocaOp,
            memref::ReinterpretCastOp>(
          [&](auto op) { return math.get(op.getMixedSizes()); })
      .Case<tensor::ExtractSliceOp, memref::SubViewOp>([&](auto op) {
        return dropDims(math.get(op.getMixedSizes()), op.getDroppedDims());
      })
      .Case<tensor::ExpandShapeOp, memref::ExpandShapeOp>(
          [&](auto op) { return math.get(op.getMixedOutputShape()); })
      .Case<tensor::CollapseShapeOp, memref::CollapseShapeOp>([&](auto op) {
        ArrayRef<Value> source = getSizes(op.getSrc());
        return llvm::map_to_vector(
            op.getReassociationIndices(), [&](ArrayRef<int64_t> group) {
              return math.product(source.slice(group.front(), group.size()));
            });
      })
      .Case<tensor::CastOp, memref::CastOp, memref::AssumeAlignmentOp,
            bufferization::ToBufferOp, bufferization::ToTensorOp>(
          [&](Operation *op) { return sizesOf(op->getOperand(0)); })
      .Case([&](ReshapeOp op) { return Sizes(op.getSizes()); })
      .Case([&](memref::TransposeOp op) {
        return applyPermutationMap(op.getPermutation(), getSizes(op.getIn()));
      })
      .Case([&](tensor::PadOp op) {
        Sizes sizes = sizesOf(op.getSource());
        for (auto [size, low, high] :
             llvm::zip_equal(sizes, op.getMixedLowPad(), op.getMixedHighPad()))
          size = math.add(size, math.add(math.get(low), math.get(high)));
        return sizes;
      })
      .Case([&](tensor::ConcatOp op) {
        Sizes sizes = sizesOf(op.getInputs().front());
        for (Value input : op.getInputs().drop_front())
          sizes[op.getDim()] =
              math.add(sizes[op.getDim()], getSizes(input)[op.getDim()]);
        return sizes;
      })
      .Case([&](DestinationStyleOpInterface op) {
        return sizesOf(op.getTiedOpOperand(result)->get());
      })
      .Default(Sizes());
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
    layout.sizes = deriveSizes(cast<OpResult>(shaped), math);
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
