tospirv_add_compiler_layer(Analysis
  Aliasing.cpp
  Broadcasts.cpp
  Combiner.cpp
  Dequantization.cpp
  Products.cpp
  Prover.cpp
  Ranges.cpp
  Reductions.cpp
  RowTracker.cpp
  Shapes.cpp
  SizeBuilder.cpp
  Sorts.cpp
  SymbolicSizes.cpp
  USES Compiler/IR)
