tospirv_add_mlir_tool(tospirv-compile ../common/SourceNames.cpp ../common/ToolIO.cpp Advice.cpp Progress.cpp
  tospirv-compile.cpp
  LINK ConvertToSPIRV::Compiler)
# A plugin finds the interface's helper functions and the back ends' registry here.
set_target_properties(tospirv-compile PROPERTIES ENABLE_EXPORTS ON)
