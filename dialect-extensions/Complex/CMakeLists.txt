tospirv_add_mlir_library(Complex
  ComplexToSPIRV.cpp
  Expand.cpp
  LINK ConvertToSPIRV::ExtensionSupport)
