add_library(BackendPlugin MODULE Backends/Inputs/BackendPlugin.cpp)
set_target_properties(BackendPlugin PROPERTIES PREFIX "")
tospirv_configure_target(BackendPlugin)
tospirv_use_mlir(BackendPlugin)
