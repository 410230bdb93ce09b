tospirv_add_compiler_layer(Analysis
  Aliasing.cpp
  Products.cpp
  Prover.cpp
  Ranges.cpp
  Reductions.cpp
  Shapes.cpp
  USES Compiler/IR)
