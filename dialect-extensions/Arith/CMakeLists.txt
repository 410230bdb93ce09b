tospirv_add_mlir_library(Arith
  Aggregates.cpp
  ArithToSPIRV.cpp
  Contraction.cpp
  EmulateDouble.cpp
  EmulateNarrow.cpp
  EmulateWide.cpp
  Expand.cpp
  FloatFormats.cpp
  FoldDouble.cpp
  Rounding.cpp
  LINK ConvertToSPIRV::ExtensionSupport)
