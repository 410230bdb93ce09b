//===- AffineToSPIRV.cpp - The affine extension ---------------------------===//

#include "ConvertToSPIRV/Affine/AffineToSPIRV.h"

#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"

using namespace mlir;

namespace {

struct AffineToSPIRVInterface final : ConvertToSPIRVPatternInterface {
  using ConvertToSPIRVPatternInterface::ConvertToSPIRVPatternInterface;

  void loadDependentDialects(MLIRContext *context) const override {
    context->loadDialect<spirv::SPIRVDialect>();
  }

  void populateConvertToSPIRVConversionPatterns(
      ConversionTarget &target, SPIRVTypeConverter &typeConverter,
      RewritePatternSet &patterns) const override {}
};

} // namespace

void mlir::registerConvertAffineToSPIRVInterface(DialectRegistry &registry) {
  tospirv::attachInterface<affine::AffineDialect, AffineToSPIRVInterface>(
      registry);
}
