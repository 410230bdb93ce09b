tospirv_add_compiler_layer(Export
  BundleBuilder.cpp
  Constants.cpp
  ExportSchedule.cpp
  Weights.cpp
  USES Compiler/Rewrites)
