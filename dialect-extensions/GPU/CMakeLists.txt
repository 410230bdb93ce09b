tospirv_add_mlir_library(GPU
  Exchanges.cpp
  GPUToSPIRV.cpp
  Subgroups.cpp
  LINK ConvertToSPIRV::ExtensionSupport)
