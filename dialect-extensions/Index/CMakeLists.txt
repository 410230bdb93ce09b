tospirv_add_mlir_library(Index
  IndexToSPIRV.cpp
  LINK ConvertToSPIRV::ExtensionSupport)
