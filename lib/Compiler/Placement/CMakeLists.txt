tospirv_add_compiler_layer(Placement
  ExposeAccesses.cpp
  GuardFaults.cpp
  GuardRead.cpp
  HostChecks.cpp
  LaunchLoops.cpp
  LoopsToSCF.cpp
  PlaceScalars.cpp
  SimplifyGenerics.cpp
  WidenIndices.cpp
  USES Compiler/Quirks)
