tospirv_add_mlir_library(GPU
  Exchanges.cpp
  GPUToSPIRV.cpp
  Launches.cpp
  Subgroups.cpp
  LINK ConvertToSPIRV::ExtensionSupport ConvertToSPIRV::MemRef)
