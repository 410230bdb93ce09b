tospirv_add_mlir_library(Interface
  Instruction.cpp
  ToSPIRVInterface.cpp
  TypeEmulator.cpp)

tospirv_add_mlir_library(Conversion
  Convert.cpp
  ConvertToSPIRVPass.cpp
  Emulate.cpp
  Phases.cpp
  Shape.cpp
  VCECollector.cpp
  LINK ConvertToSPIRV::Interface ConvertToSPIRV::IRUtils)
tospirv_tablegen(Conversion Passes.td "Passes.h.inc=-gen-pass-decls")
