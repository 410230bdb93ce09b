tospirv_add_mlir_library(Vector
  Arithmetic.cpp
  Bitcast.cpp
  Memory.cpp
  Movement.cpp
  VectorToSPIRV.cpp
  LINK ConvertToSPIRV::ExtensionSupport)
