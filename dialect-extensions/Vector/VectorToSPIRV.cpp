//===- VectorToSPIRV.cpp - The vector extension ---------------------------===//

#include "ConvertToSPIRV/Vector/VectorToSPIRV.h"

#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "mlir/Conversion/VectorToSPIRV/VectorToSPIRV.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace {

struct VectorToSPIRVInterface final : ConvertToSPIRVPatternInterface {
  using ConvertToSPIRVPatternInterface::ConvertToSPIRVPatternInterface;

  void loadDependentDialects(MLIRContext *context) const override {
    context->loadDialect<spirv::SPIRVDialect>();
  }

  void populateConvertToSPIRVConversionPatterns(
      ConversionTarget &target, SPIRVTypeConverter &typeConverter,
      RewritePatternSet &patterns) const override {
    populateVectorToSPIRVPatterns(typeConverter, patterns);
  }
};

} // namespace

void mlir::registerConvertVectorToSPIRVInterface(DialectRegistry &registry) {
  tospirv::attachInterface<vector::VectorDialect, VectorToSPIRVInterface>(
      registry);
}
