tospirv_add_mlir_tool(tospirv-compile Progress.cpp tospirv-compile.cpp
  LINK ConvertToSPIRV::Compiler)
target_compile_definitions(tospirv-compile-objects PRIVATE TOSPIRV_VERSION="${PROJECT_VERSION}")
# A plugin finds the interface's helper functions and the back ends' registry here.
set_target_properties(tospirv-compile PROPERTIES ENABLE_EXPORTS ON)
