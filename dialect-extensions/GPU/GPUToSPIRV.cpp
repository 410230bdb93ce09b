//===- GPUToSPIRV.cpp - The gpu extension ---------------------------------===//

#include "ConvertToSPIRV/GPU/GPUToSPIRV.h"

#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "mlir/Conversion/GPUToSPIRV/GPUToSPIRV.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"

using namespace mlir;

namespace {

struct GPUToSPIRVInterface final : ConvertToSPIRVPatternInterface {
  using ConvertToSPIRVPatternInterface::ConvertToSPIRVPatternInterface;

  void loadDependentDialects(MLIRContext *context) const override {
    context->loadDialect<spirv::SPIRVDialect>();
  }

  bool isConversionRoot(Operation *op) const override {
    return isa<gpu::GPUModuleOp>(op);
  }

  void populateConvertToSPIRVConversionPatterns(
      ConversionTarget &target, SPIRVTypeConverter &typeConverter,
      RewritePatternSet &patterns) const override {
    populateGPUToSPIRVPatterns(typeConverter, patterns);
  }
};

} // namespace

void mlir::registerConvertGPUToSPIRVInterface(DialectRegistry &registry) {
  tospirv::attachInterface<gpu::GPUDialect, GPUToSPIRVInterface>(registry);
}
