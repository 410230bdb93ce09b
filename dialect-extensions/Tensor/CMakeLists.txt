tospirv_add_mlir_library(Tensor
  Reads.cpp
  TensorToSPIRV.cpp
  LINK ConvertToSPIRV::Interface ConvertToSPIRV::IRUtils)
