tospirv_add_mlir_library(GPU
  GPUToSPIRV.cpp
  LINK ConvertToSPIRV::Interface)
