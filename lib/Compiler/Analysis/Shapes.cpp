//===- Shapes.cpp - Sizes and layouts as index values ---------------------===//

#include "Compiler/Analysis/Shapes.h"

#include "Compiler/IR/Dialect.h"
#include "ConvertToSPIRV/Compiler/Analysis/SizeBuilder.h"
#include "IRUtils/ViewLayouts.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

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

/// Returns the layout of `view`, which has `sizes`, from that of its source.
Layout ShapeResolver::deriveView(Operation *view, ArrayRef<Value> sizes,
                                 IndexArithmetic &math) {
  const Layout &source = getLayout(view->getOperand(0));
  LayoutBuilder builder(math.getLoc(), math.getBuilder());
  ViewLayout derived = getViewLayout(
      builder, view,
      {source.offset, llvm::to_vector_of<OpFoldResult, 4>(source.sizes),
       llvm::to_vector_of<OpFoldResult, 4>(source.strides)});
  return {llvm::to_vector(sizes), source.base, math.get(derived.offset),
          math.get(derived.strides)};
}

const Layout &ShapeResolver::getLayout(Value shaped) {
  if (const Layout *known = layouts.lookup(shaped))
    return *known;

  // Sizes that follow from an op's operands are built before the op, so that a
  // kernel that replaces it can use them. Only `dim` ops go after it.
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
  // Several operands may give the size of a loop. A constant is best. Failing
  // that, an output is preferred, so that all its elements are written; outputs
  // are the last operands.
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
