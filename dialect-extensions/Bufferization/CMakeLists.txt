tospirv_add_mlir_library(Bufferization
  BufferizationToSPIRV.cpp
  LINK ConvertToSPIRV::Interface ConvertToSPIRV::IRUtils)
