add_library(ConvertToSPIRVPlugin MODULE Plugin.cpp)
set_target_properties(ConvertToSPIRVPlugin PROPERTIES PREFIX "")
tospirv_configure_target(ConvertToSPIRVPlugin)
tospirv_use_mlir(ConvertToSPIRVPlugin)
target_link_libraries(ConvertToSPIRVPlugin PRIVATE
  ConvertToSPIRV::AllExtensions ConvertToSPIRV::Conversion ConvertToSPIRV::Finish)
