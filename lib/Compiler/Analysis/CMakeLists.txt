tospirv_add_compiler_layer(Analysis
  Aliasing.cpp
  Combiner.cpp
  Products.cpp
  Prover.cpp
  Ranges.cpp
  Reductions.cpp
  Rows.cpp
  Shapes.cpp
  SizeBuilder.cpp
  USES Compiler/IR)
