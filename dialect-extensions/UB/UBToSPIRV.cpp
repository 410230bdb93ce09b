//===- UBToSPIRV.cpp - The ub extension -----------------------------------===//

#include "ConvertToSPIRV/UB/UBToSPIRV.h"

#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "ConvertToSPIRV/TypeEmulator.h"
#include "mlir/Conversion/UBToSPIRV/UBToSPIRV.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;

namespace {

struct UBToSPIRVInterface final : ConvertToSPIRVPatternInterface {
  using ConvertToSPIRVPatternInterface::ConvertToSPIRVPatternInterface;

  void loadDependentDialects(MLIRContext *context) const override {
    context->loadDialect<spirv::SPIRVDialect>();
  }

  void
  populateTypeEmulationPatterns(const tospirv::TypeEmulator &emulator,
                                RewritePatternSet &patterns) const override {
    emulator.addPiecewisePatterns<ub::PoisonOp>(patterns);
  }

  void populateConvertToSPIRVConversionPatterns(
      ConversionTarget &target, SPIRVTypeConverter &typeConverter,
      RewritePatternSet &patterns) const override {
    ub::populateUBToSPIRVConversionPatterns(typeConverter, patterns);
  }
};

} // namespace

void mlir::ub::registerConvertUBToSPIRVInterface(DialectRegistry &registry) {
  tospirv::attachInterface<ub::UBDialect, UBToSPIRVInterface>(registry);
}
