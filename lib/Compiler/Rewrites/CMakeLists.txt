tospirv_add_compiler_layer(Rewrites
  Arrays.cpp
  Cleanup.cpp
  LowerFaults.cpp
  Procedures.cpp
  ResolveDims.cpp
  SplitRuns.cpp
  ViewChecks.cpp
  USES Compiler/Analysis Common)
