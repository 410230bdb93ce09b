# The plugins that tests load, as %build_dir/lib/NAME.so.
foreach(plugin IN ITEMS BackendPlugin ToyPlugin)
  add_library(${plugin} MODULE ${plugin}.cpp)
  set_target_properties(${plugin} PROPERTIES PREFIX "")
  tospirv_configure_target(${plugin})
  tospirv_use_mlir(${plugin})
endforeach()
target_link_libraries(ToyPlugin PRIVATE ConvertToSPIRV::Interface)
