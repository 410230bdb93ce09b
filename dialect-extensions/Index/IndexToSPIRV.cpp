//===- IndexToSPIRV.cpp - The index extension -----------------------------===//

#include "ConvertToSPIRV/Index/IndexToSPIRV.h"

#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "mlir/Conversion/IndexToSPIRV/IndexToSPIRV.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"

using namespace mlir;

namespace {

struct IndexToSPIRVInterface final : ConvertToSPIRVPatternInterface {
  using ConvertToSPIRVPatternInterface::ConvertToSPIRVPatternInterface;

  void loadDependentDialects(MLIRContext *context) const override {
    context->loadDialect<spirv::SPIRVDialect>();
  }

  void populateConvertToSPIRVConversionPatterns(
      ConversionTarget &target, SPIRVTypeConverter &typeConverter,
      RewritePatternSet &patterns) const override {
    index::populateIndexToSPIRVPatterns(typeConverter, patterns);
  }
};

} // namespace

void mlir::index::registerConvertIndexToSPIRVInterface(
    DialectRegistry &registry) {
  tospirv::attachInterface<index::IndexDialect, IndexToSPIRVInterface>(
      registry);
}
