tospirv_add_mlir_library(Math
  MathToSPIRV.cpp
  LINK ConvertToSPIRV::Interface)
