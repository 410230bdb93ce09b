tospirv_add_mlir_library(Arith
  ArithToSPIRV.cpp
  LINK ConvertToSPIRV::Interface)
