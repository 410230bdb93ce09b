//===- Contraction.cpp - Fuse a multiplication with an addition -----------===//
//
// The flag `contract` lets a product be added without rounding it first. SPIR-V
// has no such permission: arithmetic without NoContraction may be regrouped as
// well. So the two ops are fused here.
//
//   %p = arith.mulf %a, %b fastmath<contract>
//   %r = arith.subf %c, %p fastmath<contract>
//
// becomes
//
//   %r = spirv.GL.Fma (spirv.FNegate %a), %b, %c
//
//===----------------------------------------------------------------------===//

#include "ArithPatterns.h"

#include "ConvertToSPIRV/Rewrites.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tospirv;

/// Returns the multiplication that gives `term`, if `sum` may absorb it. One
/// that has other uses, or lies outside a loop around `sum`, would be repeated.
static arith::MulFOp getProduct(Operation *sum, Value term) {
  auto product = term.getDefiningOp<arith::MulFOp>();
  if (!product || !product->hasOneUse() ||
      product->getBlock() != sum->getBlock() ||
      !hasFastMath(product, arith::FastMathFlags::contract) ||
      !hasFastMath(sum, arith::FastMathFlags::contract))
    return nullptr;
  return product;
}

namespace {
/// Converts an `arith.addf` or `arith.subf` with one of its products. The
/// product's own instruction is left dead.
template <typename Op>
struct FuseProduct final : OpConversionPattern<Op> {
  using OpConversionPattern<Op>::OpConversionPattern;

  LogicalResult
  matchAndRewrite(Op op, typename Op::Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    bool isLeft = getProduct(op, op.getLhs());
    arith::MulFOp product = getProduct(op, isLeft ? op.getLhs() : op.getRhs());
    SmallVector<Value, 2> factors;
    if (!product ||
        !isa<Float16Type, Float32Type, Float64Type>(
            getElementTypeOrSelf(op.getType())) ||
        failed(rewriter.getRemappedValues(product.getOperands(), factors)))
      return failure();

    Value addend = isLeft ? adaptor.getRhs() : adaptor.getLhs();
    if constexpr (std::is_same_v<Op, arith::SubFOp>) {
      Value &negated = isLeft ? addend : factors[0];
      negated = spirv::FNegateOp::create(rewriter, op.getLoc(), negated);
    }
    if (this->template getTypeConverter<SPIRVTypeConverter>()->allows(
            spirv::Capability::Shader))
      rewriter.replaceOpWithNewOp<spirv::GLFmaOp>(
          op, addend.getType(), factors[0], factors[1], addend);
    else
      rewriter.replaceOpWithNewOp<spirv::CLFmaOp>(
          op, addend.getType(), factors[0], factors[1], addend);
    return success();
  }
};
} // namespace

void tospirv::populateContractionPatterns(
    const SPIRVTypeConverter &typeConverter, RewritePatternSet &patterns) {
  patterns.add<FuseProduct<arith::AddFOp>, FuseProduct<arith::SubFOp>>(
      typeConverter, patterns.getContext(), /*benefit=*/3);
}
