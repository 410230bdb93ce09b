tospirv_add_mlir_library(SCF
  SCFToSPIRV.cpp
  Structured.cpp
  LINK ConvertToSPIRV::Interface)
