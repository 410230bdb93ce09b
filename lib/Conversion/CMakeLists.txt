tospirv_add_mlir_library(Interface
  ToSPIRVInterface.cpp)

tospirv_add_mlir_library(Conversion
  Convert.cpp
  ConvertToSPIRVPass.cpp
  Phases.cpp
  Requirements.cpp
  Shape.cpp
  LINK ConvertToSPIRV::Interface)
