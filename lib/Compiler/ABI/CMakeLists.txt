tospirv_add_compiler_layer(ABI
  AssignABI.cpp
  Fallbacks.cpp
  Footprint.cpp
  KernelInterface.cpp
  LaunchArguments.cpp
  PlanInterface.cpp
  VerifyABI.cpp
  USES Compiler/Quirks)
