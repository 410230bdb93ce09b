//===- MemRefToSPIRV.cpp - The memref extension ---------------------------===//

#include "ConvertToSPIRV/MemRef/MemRefToSPIRV.h"

#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "mlir/Conversion/MemRefToSPIRV/MemRefToSPIRV.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"

using namespace mlir;

namespace {

struct MemRefToSPIRVInterface final : ConvertToSPIRVPatternInterface {
  using ConvertToSPIRVPatternInterface::ConvertToSPIRVPatternInterface;

  void loadDependentDialects(MLIRContext *context) const override {
    context->loadDialect<spirv::SPIRVDialect>();
  }

  void populateConvertToSPIRVConversionPatterns(
      ConversionTarget &target, SPIRVTypeConverter &typeConverter,
      RewritePatternSet &patterns) const override {
    populateMemRefToSPIRVPatterns(typeConverter, patterns);
  }
};

} // namespace

void mlir::registerConvertMemRefToSPIRVInterface(DialectRegistry &registry) {
  tospirv::attachInterface<memref::MemRefDialect, MemRefToSPIRVInterface>(
      registry);
}
