tospirv_add_compiler_layer(Quirks
  LoopLimit.cpp
  USES Compiler/Rewrites)
