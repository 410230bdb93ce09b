tospirv_add_mlir_tool(tospirv-opt ../common/ToolIO.cpp tospirv-opt.cpp
  LINK ConvertToSPIRV::Compiler)
# A dialect plugin finds the interface's helper functions here.
set_target_properties(tospirv-opt PROPERTIES ENABLE_EXPORTS ON)
