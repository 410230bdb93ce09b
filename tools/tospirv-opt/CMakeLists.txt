tospirv_add_mlir_tool(tospirv-opt ../common/ToolIO.cpp tospirv-opt.cpp
  LINK ConvertToSPIRV::Driver)
# Export the tool's symbols, so that a dialect plugin can call the functions of
# ToSPIRVInterface.h without linking to our libraries.
set_target_properties(tospirv-opt PROPERTIES ENABLE_EXPORTS ON)
