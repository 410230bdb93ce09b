tospirv_add_compiler_layer(Strategy
  AccessCosts.cpp
  AddFallbacks.cpp
  CostModel.cpp
  DirectStrategies.cpp
  Elementwise.cpp
  ElementwiseStrategies.cpp
  SelectStrategy.cpp
  StagedStrategies.cpp
  StrategyRules.cpp
  StrategySearch.cpp
  Transposition.cpp
  TuningFiles.cpp
  VerifyStrategies.cpp
  WorkgroupLayout.cpp
  Workload.cpp
  USES Compiler/Quirks)
