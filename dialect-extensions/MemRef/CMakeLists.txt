tospirv_add_mlir_library(MemRef
  MemRefToSPIRV.cpp
  LINK ConvertToSPIRV::Interface)
