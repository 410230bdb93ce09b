//===- ColorToSPIRV.cpp - How the dialect reaches SPIR-V ------------------===//

#include "Color.h"

#include "ConvertToSPIRV/Expr.h"
#include "ConvertToSPIRV/Patterns.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

using namespace mlir;
using namespace color;
using tospirv::DirectPattern;
using tospirv::Expr;

static LogicalResult expandScreen(ScreenOp op, PatternRewriter &rewriter) {
  Expr x(rewriter, op.getLoc(), op.getX()), y = x.wrap(op.getY());
  rewriter.replaceOp(op, Value(x + y - x * y));
  return success();
}

static LogicalResult expandWeigh(WeighOp op, PatternRewriter &rewriter) {
  Expr pixel(rewriter, op.getLoc(), op.getPixel());
  Expr weights = pixel.wrap(op.getWeights()), sum = pixel.like(0);
  for (int shift : {0, 8, 16, 24})
    sum = sum + (pixel >> shift & 0xff) * (weights >> shift & 0xff);
  rewriter.replaceOp(op, Value(sum));
  return success();
}

static bool hasPackedDotProduct(const spirv::TargetEnv &targetEnv) {
  return targetEnv.allows(spirv::Capability::DotProduct) &&
         targetEnv.allows(spirv::Capability::DotProductInput4x8BitPacked) &&
         targetEnv.allows(spirv::Extension::SPV_KHR_integer_dot_product);
}

namespace {

struct ConvertWeigh final : OpConversionPattern<WeighOp> {
  using OpConversionPattern::OpConversionPattern;

  LogicalResult
  matchAndRewrite(WeighOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    auto format = rewriter.getAttr<spirv::PackedVectorFormatAttr>(
        spirv::PackedVectorFormat::PackedVectorFormat4x8Bit);
    rewriter.replaceOpWithNewOp<spirv::UDotOp>(
        op, op.getType(), adaptor.getPixel(), adaptor.getWeights(), format);
    return success();
  }
};

struct ColorToSPIRV final : ConvertToSPIRVPatternInterface {
  using ConvertToSPIRVPatternInterface::ConvertToSPIRVPatternInterface;

  void loadDependentDialects(MLIRContext *context) const override {
    context->loadDialect<arith::ArithDialect>();
  }

  void populateExpansionPatterns(const spirv::TargetEnv &targetEnv,
                                 RewritePatternSet &patterns) const override {
    patterns.add(expandScreen);
    if (!hasPackedDotProduct(targetEnv))
      patterns.add(expandWeigh);
    tospirv::addFloatPromotionPatterns<MixOp>(targetEnv, patterns);
  }

  void populateConvertToSPIRVConversionPatterns(
      ConversionTarget &target, SPIRVTypeConverter &typeConverter,
      RewritePatternSet &patterns) const override {
    typeConverter.addConversion([](RGBType type) -> Type {
      return VectorType::get(3, Float32Type::get(type.getContext()));
    });
    patterns.add<DirectPattern<MixOp, spirv::GLFMixOp>,
                 DirectPattern<MakeOp, spirv::CompositeConstructOp>,
                 DirectPattern<DistanceOp, spirv::GLDistanceOp>, ConvertWeigh>(
        typeConverter, patterns.getContext());
  }
};

} // namespace

void color::registerConvertColorToSPIRVInterface(DialectRegistry &registry) {
  tospirv::attachInterface<ColorDialect, ColorToSPIRV>(registry);
}
