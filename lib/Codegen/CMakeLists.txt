tospirv_add_mlir_library(Codegen
  CostModel.cpp
  Distribution.cpp
  ElementEmitter.cpp
  ExtractKernel.cpp
  GenerateCode.cpp
  Index.cpp
  KernelProfile.cpp
  LoopNest.cpp
  SelectStrategy.cpp
  StrategySearch.cpp
  WidenAccesses.cpp
  Workgroup.cpp
  LINK ConvertToSPIRV::Dialect)
tospirv_tablegen(Codegen Passes.td "Passes.h.inc=-gen-pass-decls -name Codegen")
