find_package(SPIRV-Tools REQUIRED CONFIG GLOBAL)
# The optimizer comes from the same installation, also when that changes.
set(SPIRV-Tools-opt_DIR ${SPIRV-Tools_DIR}/../SPIRV-Tools-opt)
find_package(SPIRV-Tools-opt REQUIRED CONFIG GLOBAL)

tospirv_add_mlir_library(Finish
  Binaries.cpp
  BlockTypes.cpp
  CallTree.cpp
  DebugInfo.cpp
  DeviceAddresses.cpp
  Files.cpp
  FinishSPIRVPass.cpp
  HideFloats.cpp
  LowerABI.cpp
  MemoryModel.cpp
  OpenCL.cpp
  Serialize.cpp
  StandIns.cpp
  UniformBuffers.cpp
  Validate.cpp
  LINK ConvertToSPIRV::Conversion ConvertToSPIRV::Support)
target_link_libraries(ConvertToSPIRVFinish PRIVATE $<BUILD_INTERFACE:SPIRV-Tools-opt>)
tospirv_tablegen(Finish Passes.td "Passes.h.inc=-gen-pass-decls")
