tospirv_add_compiler_layer(Backends
  MergeViews.cpp
  PrepareForSource.cpp
  SerializeKernel.cpp
  SetTarget.cpp
  SourceBackends.cpp
  SubgroupSize.cpp
  TargetBackend.cpp
  Translate.cpp
  USES Compiler/Quirks Compiler/Rewrites Common Finish)
foreach(part IN ITEMS core glsl hlsl msl)
  find_package(spirv_cross_${part} REQUIRED CONFIG GLOBAL)
endforeach()
target_link_libraries(ConvertToSPIRVCompilerBackends PRIVATE spirv-cross-hlsl spirv-cross-msl)
