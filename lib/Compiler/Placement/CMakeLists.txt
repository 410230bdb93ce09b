tospirv_add_compiler_layer(Placement
  CarryArrays.cpp
  CheckExtents.cpp
  ExposeAccesses.cpp
  GuardFaults.cpp
  GuardRead.cpp
  HostChecks.cpp
  LaunchLoops.cpp
  LoopsToSCF.cpp
  LowerPrints.cpp
  PlaceScalars.cpp
  SimplifyGenerics.cpp
  VerifyPlacement.cpp
  WidenIndexTensors.cpp
  WidenIndices.cpp
  USES Compiler/Quirks Common)
