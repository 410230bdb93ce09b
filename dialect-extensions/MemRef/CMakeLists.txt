tospirv_add_mlir_library(MemRef
  Accesses.cpp
  Emulate.cpp
  Flatten.cpp
  InitialValues.cpp
  KernelArguments.cpp
  LayoutNeeds.cpp
  Layouts.cpp
  MemRefToSPIRV.cpp
  StorageClasses.cpp
  Variables.cpp
  LINK ConvertToSPIRV::ExtensionSupport)
