tospirv_add_compiler_layer(Kernels
  FormKernels.cpp
  Fusion.cpp
  LowerHost.cpp
  Outliner.cpp
  SearchSplitter.cpp
  SplitReductions.cpp
  Splitter.cpp
  USES Compiler/Quirks)
