tospirv_add_mlir_library(Codegen
  AddFallbacks.cpp
  CostModel.cpp
  Distribution.cpp
  ElementEmitter.cpp
  ExtractKernel.cpp
  GenerateCode.cpp
  Index.cpp
  KernelProfile.cpp
  LoopNest.cpp
  Matrices.cpp
  Products.cpp
  SelectStrategy.cpp
  StagedStrategies.cpp
  Staging.cpp
  StrategySearch.cpp
  VerifyStrategy.cpp
  WidenAccesses.cpp
  Workgroup.cpp
  LINK ConvertToSPIRV::Dialect)
tospirv_tablegen(Codegen Passes.td "Passes.h.inc=-gen-pass-decls -name Codegen")
