tospirv_add_mlir_library(Complex
  ComplexToSPIRV.cpp
  LINK ConvertToSPIRV::Interface)
