tospirv_add_mlir_library(Func
  FuncToSPIRV.cpp
  LINK ConvertToSPIRV::Interface)
