tospirv_add_mlir_library(SCF
  SCFToSPIRV.cpp
  LINK ConvertToSPIRV::Interface)
