tospirv_add_mlir_library(ExtensionSupport
  Atomics.cpp
  DoublePatterns.cpp
  ElementBuilder.cpp
  Expr.cpp
  OpenCLPrintf.cpp
  Printing.cpp
  Rewrites.cpp
  Runs.cpp
  SPIRVExpr.cpp
  Signatures.cpp
  SoftDouble.cpp
  LINK ConvertToSPIRV::Interface ConvertToSPIRV::IRUtils ConvertToSPIRV::Support)
target_include_directories(ConvertToSPIRVExtensionSupport
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/dialect-extensions>)
