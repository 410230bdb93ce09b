//===- color-opt.cpp - An opt tool with the dialect built in --------------===//

#include "Color.h"
#include "ConvertToSPIRV/AllExtensions.h"
#include "ConvertToSPIRV/ConvertToSPIRVPass.h"
#include "ConvertToSPIRV/FinishSPIRVPass.h"
#include "mlir/InitAllDialects.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

using namespace mlir;

int main(int argc, char **argv) {
  registerConvertToSPIRVPass();
  tospirv::registerFinishSPIRVPass();

  DialectRegistry registry;
  registerAllDialects(registry);
  tospirv::registerAllExtensions(registry);
  registry.insert<color::ColorDialect>();
  color::registerConvertColorToSPIRVInterface(registry);
  return asMainReturnCode(MlirOptMain(argc, argv, "color-opt", registry));
}
