tospirv_add_mlir_tool(tospirv-compile ../common/ToolIO.cpp StatusLine.cpp tospirv-compile.cpp
  LINK ConvertToSPIRV::Driver)
# A plugin finds the interface's helper functions and the back ends' registry here.
set_target_properties(tospirv-compile PROPERTIES ENABLE_EXPORTS ON)
