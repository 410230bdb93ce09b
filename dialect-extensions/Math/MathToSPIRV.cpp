//===- MathToSPIRV.cpp - The math extension -------------------------------===//

#include "ConvertToSPIRV/Math/MathToSPIRV.h"

#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "mlir/Conversion/MathToSPIRV/MathToSPIRV.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"

using namespace mlir;

namespace {

struct MathToSPIRVInterface final : ConvertToSPIRVPatternInterface {
  using ConvertToSPIRVPatternInterface::ConvertToSPIRVPatternInterface;

  void loadDependentDialects(MLIRContext *context) const override {
    context->loadDialect<spirv::SPIRVDialect>();
  }

  void populateConvertToSPIRVConversionPatterns(
      ConversionTarget &target, SPIRVTypeConverter &typeConverter,
      RewritePatternSet &patterns) const override {
    populateMathToSPIRVPatterns(typeConverter, patterns);
  }
};

} // namespace

void mlir::registerConvertMathToSPIRVInterface(DialectRegistry &registry) {
  tospirv::attachInterface<math::MathDialect, MathToSPIRVInterface>(registry);
}
