//===- Plugin.cpp - The passes as a plugin for mlir-opt -------------------===//
//
// Brings `convert-to-spirv` and `finish-spirv` to a stock `mlir-opt`. The
// library is both a dialect plugin and a pass plugin. Loaded as either, it
// registers the passes and the dialect extensions.
//
//===----------------------------------------------------------------------===//

#include "Conversion/Tools.h"
#include "ConvertToSPIRV/AllExtensions.h"
#include "ConvertToSPIRV/ConvertToSPIRVPass.h"
#include "ConvertToSPIRV/FinishSPIRVPass.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

using namespace mlir;

static void registerPasses() {
  // A pass plugin is never given the tool's dialect registry. So the pass
  // itself adds the extensions, when it is asked for its dependent dialects.
  registerPass([] {
    return tospirv::createPassWithExtensions(tospirv::registerAllExtensions);
  });
  tospirv::registerFinishSPIRVPass();
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "ConvertToSPIRV", TOSPIRV_VERSION,
          registerPasses};
}

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "ConvertToSPIRV", TOSPIRV_VERSION,
          [](DialectRegistry *registry) {
            tospirv::registerAllExtensions(*registry);
            registerPasses();
          }};
}
