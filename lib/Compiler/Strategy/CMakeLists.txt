tospirv_add_compiler_layer(Strategy
  AccessCosts.cpp
  AddFallbacks.cpp
  CostModel.cpp
  DirectStrategies.cpp
  SelectStrategy.cpp
  StagedStrategies.cpp
  StrategyRules.cpp
  StrategySearch.cpp
  TuningFiles.cpp
  VerifyStrategies.cpp
  WorkgroupLayout.cpp
  Workload.cpp
  USES Compiler/Quirks)
