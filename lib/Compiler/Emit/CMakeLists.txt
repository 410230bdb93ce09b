tospirv_add_compiler_layer(Emit
  DemoteF64.cpp
  ElementEmitter.cpp
  ExtractKernel.cpp
  GenerateCode.cpp
  Index.cpp
  WidenAccesses.cpp
  Skeletons/CooperativeMatrices.cpp
  Skeletons/Distribution.cpp
  Skeletons/LoopNest.cpp
  Skeletons/Products.cpp
  Skeletons/Staging.cpp
  Skeletons/Workgroup.cpp
  USES Compiler/Quirks Compiler/Strategy Common)
