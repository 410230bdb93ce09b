tospirv_add_compiler_layer(Analysis
  Aliasing.cpp
  Combiner.cpp
  Products.cpp
  Prover.cpp
  Ranges.cpp
  Reductions.cpp
  RowTracker.cpp
  Shapes.cpp
  SizeBuilder.cpp
  USES Compiler/IR)
