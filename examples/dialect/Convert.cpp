#include "Color.h"
#include "ConvertToSPIRV/Compiler/IR/Decomposition.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;

static LogicalResult decompose(color::ConvertOp op, PatternRewriter &rewriter) {
  ImplicitLocOpBuilder builder(op.getLoc(), rewriter);
  Value zero = arith::ConstantOp::create(builder, builder.getF32FloatAttr(0));
  auto zeros = linalg::FillOp::create(builder, zero, op.getPixels());
  rewriter.replaceOpWithNewOp<linalg::MatmulOp>(op, op->getOperands(),
                                                zeros.getResults());
  return success();
}

struct ColorDecomposition final : tospirv::DecompositionInterface {
  using DecompositionInterface::DecompositionInterface;
  void populateDecompositionPatterns(RewritePatternSet &set) const override {
    set.add(decompose);
  }
};

void color::registerConvertDecomposition(DialectRegistry &registry) {
  tospirv::attachDecomposition<ColorDialect, ColorDecomposition>(registry);
}
