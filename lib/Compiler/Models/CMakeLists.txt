tospirv_add_compiler_layer(Models
  ArrayModels.cpp
  AttentionModels.cpp
  ElementModels.cpp
  GenericModels.cpp
  Models.cpp
  RowConsumers.cpp
  ScanModels.cpp
  ScatterModels.cpp
  SortModels.cpp
  USES Compiler/Emit)
