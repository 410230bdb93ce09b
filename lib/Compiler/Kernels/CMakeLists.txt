tospirv_add_compiler_layer(Kernels
  FormKernels.cpp
  Fusion.cpp
  LowerHost.cpp
  Outliner.cpp
  Searches.cpp
  SplitReductions.cpp
  Splitter.cpp
  VerifySchedule.cpp
  USES Compiler/Quirks)
