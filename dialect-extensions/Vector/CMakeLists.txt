tospirv_add_mlir_library(Vector
  Aggregates.cpp
  Arithmetic.cpp
  Bitcast.cpp
  Memory.cpp
  Movement.cpp
  PointerRuns.cpp
  VectorToSPIRV.cpp
  LINK ConvertToSPIRV::ExtensionSupport)
