tospirv_add_mlir_library(IRUtils
  IndexArithmetic.cpp
  Loops.cpp
  RestrictedPatterns.cpp
  Rewriting.cpp
  Sizes.cpp
  SubViews.cpp)
