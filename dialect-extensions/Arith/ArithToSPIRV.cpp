//===- ArithToSPIRV.cpp - The arith extension -----------------------------===//

#include "ConvertToSPIRV/Arith/ArithToSPIRV.h"

#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "mlir/Conversion/ArithToSPIRV/ArithToSPIRV.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"

using namespace mlir;

namespace {

struct ArithToSPIRVInterface final : ConvertToSPIRVPatternInterface {
  using ConvertToSPIRVPatternInterface::ConvertToSPIRVPatternInterface;

  void loadDependentDialects(MLIRContext *context) const override {
    context->loadDialect<spirv::SPIRVDialect>();
  }

  void populateConvertToSPIRVConversionPatterns(
      ConversionTarget &target, SPIRVTypeConverter &typeConverter,
      RewritePatternSet &patterns) const override {
    arith::populateArithToSPIRVPatterns(typeConverter, patterns);
  }
};

} // namespace

void mlir::arith::registerConvertArithToSPIRVInterface(
    DialectRegistry &registry) {
  tospirv::attachInterface<arith::ArithDialect, ArithToSPIRVInterface>(
      registry);
}
