tospirv_add_compiler_layer(Quirks
  AssertLoopsRan.cpp
  CutLongReductions.cpp
  EmptyLoops.cpp
  GroupBranches.cpp
  LongLoops.cpp
  LongRows.cpp
  LoopLimit.cpp
  MaskedIterations.cpp
  USES Compiler/Rewrites)
