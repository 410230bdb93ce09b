tospirv_add_compiler_layer(Input
  AdoptGPUModules.cpp
  Bufferize.cpp
  BufferizeTiles.cpp
  CheckShapes.cpp
  CleanupPass.cpp
  Decompose.cpp
  FinishInlining.cpp
  Limits.cpp
  LocalizeMemory.cpp
  Normalize.cpp
  NormalizeHost.cpp
  NormalizeTensors.cpp
  NoteNames.cpp
  PrepareInput.cpp
  Prints.cpp
  RefuseInternalOps.cpp
  Signs.cpp
  TensorsOfMemRefs.cpp
  TypeCasts.cpp
  VerifyNormalForm.cpp
  Attention/Broadcasts.cpp
  Attention/Build.cpp
  Attention/Match.cpp
  Attention/RecognizeAttention.cpp
  Attention/Tracer.cpp
  Dialects/Coordinates.cpp
  Dialects/Linalg.cpp
  Dialects/Tensor.cpp
  Dialects/TMTensor.cpp
  Dialects/TMTensorOps.cpp
  Dialects/Tosa.cpp
  Dialects/TosaImages.cpp
  Dialects/TosaParameters.cpp
  USES Compiler/Rewrites Common)
tospirv_tablegen(CompilerInput Dialects/TMTensorOps.td
  "TMTensorDialect.h.inc=-gen-dialect-decls -dialect=tm_tensor"
  "TMTensorDialect.cpp.inc=-gen-dialect-defs -dialect=tm_tensor"
  "TMTensorOps.h.inc=-gen-op-decls"
  "TMTensorOps.cpp.inc=-gen-op-defs")
