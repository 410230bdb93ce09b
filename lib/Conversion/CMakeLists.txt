tospirv_add_mlir_library(Interface
  AggregateEmulator.cpp
  IndexedAccess.cpp
  Instruction.cpp
  ToSPIRVInterface.cpp
  TypeEmulator.cpp
  LINK ConvertToSPIRV::IRUtils)
add_subdirectory(${PROJECT_SOURCE_DIR}/include/ConvertToSPIRV
  ${PROJECT_BINARY_DIR}/include/ConvertToSPIRV)

tospirv_add_mlir_library(Conversion
  Convert.cpp
  ConvertToSPIRVPass.cpp
  Emulate.cpp
  Filter.cpp
  Phases.cpp
  Shape.cpp
  Split.cpp
  VCECollector.cpp
  LINK ConvertToSPIRV::Interface ConvertToSPIRV::IRUtils)
tospirv_tablegen(Conversion Passes.td "Passes.h.inc=-gen-pass-decls")
