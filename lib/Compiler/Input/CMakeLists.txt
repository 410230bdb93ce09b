tospirv_add_compiler_layer(Input
  AdoptGPUModules.cpp
  CheckShapes.cpp
  CleanupPass.cpp
  FinishInlining.cpp
  Limits.cpp
  LocalizeMemory.cpp
  LowerTosa.cpp
  Normalize.cpp
  NormalizeHost.cpp
  NormalizeTensors.cpp
  NoteNames.cpp
  PrepareInput.cpp
  Signs.cpp
  TensorsOfMemRefs.cpp
  TosaImages.cpp
  USES Compiler/Quirks Common)
