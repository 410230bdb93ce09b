tospirv_add_mlir_library(UB
  UBToSPIRV.cpp
  LINK ConvertToSPIRV::ExtensionSupport)
