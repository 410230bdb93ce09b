//===- tospirv-opt.cpp - mlir-opt with this project's passes --------------===//

#include "ConvertToSPIRV/Compiler.h"
#include "ConvertToSPIRV/ConvertToSPIRVPass.h"
#include "ConvertToSPIRV/FinishSPIRVPass.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

using namespace mlir;

int main(int argc, char **argv) {
  registerAllPasses();
  registerConvertToSPIRVPass();
  tospirv::registerFinishSPIRVPass();
  tospirv::registerCompilerPasses();

  DialectRegistry registry;
  tospirv::registerCompilerDialects(registry);
  return asMainReturnCode(
      MlirOptMain(argc, argv, "MLIR to SPIR-V optimizer driver\n", registry));
}
