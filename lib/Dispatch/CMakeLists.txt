tospirv_add_mlir_library(Dispatch
  AdoptGPUModules.cpp
  CheckShapes.cpp
  FinishInlining.cpp
  FormKernels.cpp
  Fusion.cpp
  HostUtils.cpp
  LaunchLoops.cpp
  Limits.cpp
  LowerHost.cpp
  LowerLoops.cpp
  LowerTosa.cpp
  Normalize.cpp
  NormalizeHost.cpp
  NormalizeTensors.cpp
  Outliner.cpp
  Pipeline.cpp
  PlaceScalars.cpp
  PrepareInput.cpp
  SearchSplitter.cpp
  Signs.cpp
  Simplify.cpp
  SplitReductions.cpp
  Splitter.cpp
  TosaImages.cpp
  LINK ConvertToSPIRV::Dialect ConvertToSPIRV::ExtensionSupport)
tospirv_tablegen(Dispatch Passes.td "Passes.h.inc=-gen-pass-decls -name Dispatch")
