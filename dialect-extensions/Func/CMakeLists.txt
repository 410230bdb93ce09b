tospirv_add_mlir_library(Func
  Calls.cpp
  FuncToSPIRV.cpp
  LINK ConvertToSPIRV::ExtensionSupport)
