//===- ControlFlowToSPIRV.cpp - The cf extension --------------------------===//

#include "ConvertToSPIRV/ControlFlow/ControlFlowToSPIRV.h"

#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "mlir/Conversion/ControlFlowToSPIRV/ControlFlowToSPIRV.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"

using namespace mlir;

namespace {

struct ControlFlowToSPIRVInterface final : ConvertToSPIRVPatternInterface {
  using ConvertToSPIRVPatternInterface::ConvertToSPIRVPatternInterface;

  void loadDependentDialects(MLIRContext *context) const override {
    context->loadDialect<spirv::SPIRVDialect>();
  }

  void populateConvertToSPIRVConversionPatterns(
      ConversionTarget &target, SPIRVTypeConverter &typeConverter,
      RewritePatternSet &patterns) const override {
    cf::populateControlFlowToSPIRVPatterns(typeConverter, patterns);
  }
};

} // namespace

void mlir::cf::registerConvertControlFlowToSPIRVInterface(
    DialectRegistry &registry) {
  tospirv::attachInterface<cf::ControlFlowDialect, ControlFlowToSPIRVInterface>(
      registry);
}
