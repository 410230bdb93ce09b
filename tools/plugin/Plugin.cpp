//===- Plugin.cpp - The passes as a plugin for mlir-opt -------------------===//
//
// Either --load-dialect-plugin or --load-pass-plugin brings both the passes and
// the dialect extensions.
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
  // A pass plugin never sees the tool's registry, so the pass brings the
  // extensions along.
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
