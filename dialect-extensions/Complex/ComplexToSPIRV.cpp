//===- ComplexToSPIRV.cpp - The complex extension -------------------------===//

#include "ConvertToSPIRV/Complex/ComplexToSPIRV.h"

#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "mlir/Conversion/ComplexToSPIRV/ComplexToSPIRV.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"

using namespace mlir;

namespace {

struct ComplexToSPIRVInterface final : ConvertToSPIRVPatternInterface {
  using ConvertToSPIRVPatternInterface::ConvertToSPIRVPatternInterface;

  void loadDependentDialects(MLIRContext *context) const override {
    context->loadDialect<spirv::SPIRVDialect>();
  }

  void populateConvertToSPIRVConversionPatterns(
      ConversionTarget &target, SPIRVTypeConverter &typeConverter,
      RewritePatternSet &patterns) const override {
    populateComplexToSPIRVPatterns(typeConverter, patterns);
  }
};

} // namespace

void mlir::registerConvertComplexToSPIRVInterface(DialectRegistry &registry) {
  tospirv::attachInterface<complex::ComplexDialect, ComplexToSPIRVInterface>(
      registry);
}
