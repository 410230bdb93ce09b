tospirv_add_mlir_tool(tospirv-serialize ../common/ToolIO.cpp tospirv-serialize.cpp
  LINK ConvertToSPIRV::Driver)
# As in tospirv-opt, a dialect plugin finds our functions here.
set_target_properties(tospirv-serialize PROPERTIES ENABLE_EXPORTS ON)
