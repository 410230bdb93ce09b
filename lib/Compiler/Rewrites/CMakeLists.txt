tospirv_add_compiler_layer(Rewrites
  Arrays.cpp
  Cleanup.cpp
  DecomposeAttention.cpp
  LowerFaults.cpp
  Procedures.cpp
  ResolveDims.cpp
  Slices.cpp
  SplitRuns.cpp
  ViewChecks.cpp
  USES Compiler/Analysis Common)
