tospirv_add_compiler_layer(Kernels
  Descriptions.cpp
  ElideCopies.cpp
  FormKernels.cpp
  Fusion.cpp
  HoistConstantWork.cpp
  InsertInPlace.cpp
  LowerHost.cpp
  Outliner.cpp
  Ownership.cpp
  RelaxNarrowSums.cpp
  Searches.cpp
  SplitPlans.cpp
  SplitReductions.cpp
  Splitter.cpp
  VerifySchedule.cpp
  USES Compiler/Quirks)
