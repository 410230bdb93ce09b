//===- SCFToSPIRV.cpp - The scf extension ---------------------------------===//

#include "ConvertToSPIRV/SCF/SCFToSPIRV.h"

#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"

using namespace mlir;

namespace {

struct SCFToSPIRVInterface final : ConvertToSPIRVPatternInterface {
  using ConvertToSPIRVPatternInterface::ConvertToSPIRVPatternInterface;

  void loadDependentDialects(MLIRContext *context) const override {
    context->loadDialect<spirv::SPIRVDialect>();
  }

  void populateConvertToSPIRVConversionPatterns(
      ConversionTarget &target, SPIRVTypeConverter &typeConverter,
      RewritePatternSet &patterns) const override {}
};

} // namespace

void mlir::registerConvertSCFToSPIRVInterface(DialectRegistry &registry) {
  tospirv::attachInterface<scf::SCFDialect, SCFToSPIRVInterface>(registry);
}
