tospirv_add_compiler_layer(Kernels
  Descriptions.cpp
  FormKernels.cpp
  Fusion.cpp
  LowerHost.cpp
  Outliner.cpp
  RelaxNarrowSums.cpp
  Searches.cpp
  SplitPlans.cpp
  SplitReductions.cpp
  Splitter.cpp
  VerifySchedule.cpp
  USES Compiler/Quirks)
