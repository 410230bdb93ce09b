tospirv_add_mlir_library(Math
  EmulateDouble.cpp
  Expand.cpp
  Exponentials.cpp
  MathToSPIRV.cpp
  OpenCL.cpp
  Trigonometry.cpp
  LINK ConvertToSPIRV::ExtensionSupport)
