tospirv_add_mlir_library(Linalg
  LinalgToSPIRV.cpp
  Softmax.cpp
  Structured.cpp
  LINK ConvertToSPIRV::Interface ConvertToSPIRV::IRUtils)
