#include "Color.h"
#include "ConvertToSPIRV/Patterns.h"
#include "ConvertToSPIRV/ToSPIRVInterface.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"

using namespace mlir;

struct MixToSPIRV final : ConvertToSPIRVPatternInterface {
  using ConvertToSPIRVPatternInterface::ConvertToSPIRVPatternInterface;

  void populateConvertToSPIRVConversionPatterns(
      ConversionTarget &target, SPIRVTypeConverter &typeConverter,
      RewritePatternSet &patterns) const override {
    patterns.add<tospirv::DirectPattern<color::MixOp, spirv::GLFMixOp>>(
        typeConverter, patterns.getContext());
  }
};

static void registerColor(DialectRegistry *registry) {
  registry->insert<color::ColorDialect>();
  tospirv::attachInterface<color::ColorDialect, MixToSPIRV>(*registry);
}

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Color", "1.0", registerColor};
}
