tospirv_add_mlir_library(Compiler
  AssignABI.cpp
  Compiler.cpp
  Constants.cpp
  KernelInterface.cpp
  Pipeline.cpp
  Schedule.cpp
  TargetBackend.cpp
  Translate.cpp
  LINK ConvertToSPIRV::AllExtensions ConvertToSPIRV::Codegen
       ConvertToSPIRV::Dispatch ConvertToSPIRV::Finish)
tospirv_tablegen(Compiler Passes.td "Passes.h.inc=-gen-pass-decls -name Target")
