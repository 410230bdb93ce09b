find_package(SPIRV-Tools REQUIRED CONFIG GLOBAL)
# Debian builds only the static library, and conda-forge only the shared one.
if(TARGET SPIRV-Tools-static)
  set(validator SPIRV-Tools-static)
else()
  set(validator SPIRV-Tools)
endif()

tospirv_add_mlir_library(Finish
  FinishSPIRVPass.cpp
  LowerABI.cpp
  MemoryModel.cpp
  Validate.cpp
  LINK ConvertToSPIRV::Conversion ${validator})
tospirv_tablegen(Finish Passes.td "Passes.h.inc=-gen-pass-decls")
