tospirv_add_mlir_library(Vector
  Arithmetic.cpp
  Memory.cpp
  Movement.cpp
  VectorToSPIRV.cpp
  LINK ConvertToSPIRV::Interface)
