tospirv_add_compiler_layer(Models
  ArrayModels.cpp
  ElementModels.cpp
  GenericModels.cpp
  Models.cpp
  RowConsumers.cpp
  USES Compiler/Emit)
