tospirv_add_mlir_library(Arith
  ArithToSPIRV.cpp
  EmulateNarrow.cpp
  EmulateWide.cpp
  Expand.cpp
  FloatFormats.cpp
  LINK ConvertToSPIRV::ExtensionSupport)
