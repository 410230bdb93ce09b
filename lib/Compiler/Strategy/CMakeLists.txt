tospirv_add_compiler_layer(Strategy
  AddFallbacks.cpp
  CostModel.cpp
  SelectStrategy.cpp
  StagedStrategies.cpp
  StrategySearch.cpp
  TuningFiles.cpp
  VerifyStrategies.cpp
  VerifyStrategy.cpp
  WorkgroupLayout.cpp
  Workload.cpp
  USES Compiler/Quirks)
