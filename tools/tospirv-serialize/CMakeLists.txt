tospirv_add_mlir_tool(tospirv-serialize ../common/SourceNames.cpp ../common/ToolIO.cpp tospirv-serialize.cpp
  LINK ConvertToSPIRV::Compiler)
# As in tospirv-opt, a dialect plugin finds our functions here.
set_target_properties(tospirv-serialize PROPERTIES ENABLE_EXPORTS ON)
