tospirv_add_mlir_library(Affine
  AffineToSPIRV.cpp
  LINK ConvertToSPIRV::Interface)
