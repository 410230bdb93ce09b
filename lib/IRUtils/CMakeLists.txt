tospirv_add_mlir_library(IRUtils Rewriting.cpp SubViews.cpp)
