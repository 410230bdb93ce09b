add_subdirectory(Common)

set(extensions Affine Arith Bufferization Complex ControlFlow Func GPU Index Linalg Math
  MemRef SCF Tensor UB Vector)
foreach(extension IN LISTS extensions)
  add_subdirectory(${extension})
endforeach()

list(TRANSFORM extensions PREPEND ConvertToSPIRV::)
tospirv_add_mlir_library(AllExtensions AllExtensions.cpp LINK ${extensions})
