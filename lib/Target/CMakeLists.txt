foreach(part IN ITEMS core glsl hlsl msl)
  find_package(spirv_cross_${part} REQUIRED CONFIG GLOBAL)
endforeach()

tospirv_add_mlir_library(Compiler
  AssignABI.cpp
  Compiler.cpp
  Constants.cpp
  DemoteF64.cpp
  Fallbacks.cpp
  Footprint.cpp
  KernelInterface.cpp
  LaunchArguments.cpp
  MergeViews.cpp
  Pipeline.cpp
  PlanInterface.cpp
  PrepareForSource.cpp
  Schedule.cpp
  SourceBackends.cpp
  TargetBackend.cpp
  Translate.cpp
  TuningFiles.cpp
  LINK ConvertToSPIRV::AllExtensions ConvertToSPIRV::Codegen
       ConvertToSPIRV::Dispatch ConvertToSPIRV::Finish)
target_link_libraries(ConvertToSPIRVCompiler PRIVATE spirv-cross-hlsl spirv-cross-msl)
tospirv_tablegen(Compiler Passes.td "Passes.h.inc=-gen-pass-decls -name Target")
