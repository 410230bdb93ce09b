tospirv_add_mlir_library(ControlFlow
  ControlFlowToSPIRV.cpp
  LINK ConvertToSPIRV::ExtensionSupport)
