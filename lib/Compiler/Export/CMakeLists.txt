tospirv_add_compiler_layer(Export
  Constants.cpp
  ExportSchedule.cpp
  USES Compiler/Quirks)
