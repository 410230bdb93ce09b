tospirv_add_mlir_library(Vector
  VectorToSPIRV.cpp
  LINK ConvertToSPIRV::Interface)
