//===- Plugin.cpp - The dialect, for --load-dialect-plugin ----------------===//

#include "Color.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"

using namespace mlir;

static void registerColor(DialectRegistry *registry) {
  registry->insert<color::ColorDialect>();
  color::registerConvertColorToSPIRVInterface(*registry);
  color::registerConvertDecomposition(*registry);
  color::registerMirrorElements(*registry);
  color::registerIntegrateKernel(*registry);
}

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Color", "1.0", registerColor};
}
