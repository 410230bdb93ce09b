tospirv_add_compiler_layer(ABI
  ArgumentPlan.cpp
  AssignABI.cpp
  Fallbacks.cpp
  Footprint.cpp
  LaunchArguments.cpp
  PlanArguments.cpp
  Reciprocals.cpp
  VerifyABI.cpp
  USES Compiler/Quirks)
