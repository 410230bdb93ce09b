tospirv_add_compiler_layer(Strategy
  AddFallbacks.cpp
  CostModel.cpp
  SelectStrategy.cpp
  StagedStrategies.cpp
  StrategyRules.cpp
  StrategySearch.cpp
  TuningFiles.cpp
  VerifyStrategies.cpp
  WorkgroupLayout.cpp
  Workload.cpp
  USES Compiler/Quirks)
