//===- ColorToSPIRV.cpp - How the dialect reaches SPIR-V ------------------===//

#include "Color.h"

#include "ConvertToSPIRV/Patterns.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

using namespace mlir;
using namespace color;
using tospirv::DirectPattern;

static LogicalResult expandScreen(ScreenOp op, PatternRewriter &rewriter) {
  Location loc = op.getLoc();
  Value sum = arith::AddFOp::create(rewriter, loc, op.getX(), op.getY());
  Value product = arith::MulFOp::create(rewriter, loc, op.getX(), op.getY());
  rewriter.replaceOpWithNewOp<arith::SubFOp>(op, sum, product);
  return success();
}

static LogicalResult expandWeigh(WeighOp op, PatternRewriter &rewriter) {
  ImplicitLocOpBuilder builder(op.getLoc(), rewriter);
  auto constant = [&](int value) -> Value {
    return arith::ConstantIntOp::create(builder, value, /*width=*/32);
  };
  Value sum = constant(0);
  for (int shift : {0, 8, 16, 24}) {
    auto byte = [&](Value word) -> Value {
      Value low = arith::ShRUIOp::create(builder, word, constant(shift));
      return arith::AndIOp::create(builder, low, constant(0xff));
    };
    Value channel = byte(op.getPixel()), weight = byte(op.getWeights());
    Value product = arith::MulIOp::create(builder, channel, weight);
    sum = arith::AddIOp::create(builder, sum, product);
  }
  rewriter.replaceOp(op, sum);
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
