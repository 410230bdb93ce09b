tospirv_add_mlir_library(MemRef
  Access.cpp
  Aggregates.cpp
  AllocationBounds.cpp
  BufferKinds.cpp
  ElementTypes.cpp
  Emulate.cpp
  Flatten.cpp
  FlatTypes.cpp
  InitialValues.cpp
  KernelArguments.cpp
  LayoutNeeds.cpp
  Layouts.cpp
  MemRefToSPIRV.cpp
  StorageClasses.cpp
  Variables.cpp
  WideLayout.cpp
  LINK ConvertToSPIRV::ExtensionSupport)
