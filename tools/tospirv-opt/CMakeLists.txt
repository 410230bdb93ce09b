tospirv_add_mlir_tool(tospirv-opt tospirv-opt.cpp
  LINK ConvertToSPIRV::Compiler)
target_compile_definitions(tospirv-opt-objects PRIVATE TOSPIRV_VERSION="${PROJECT_VERSION}")
# A dialect plugin finds the interface's helper functions here.
set_target_properties(tospirv-opt PROPERTIES ENABLE_EXPORTS ON)
