tospirv_add_compiler_layer(IR
  Attributes.cpp
  Builders.cpp
  Checks.cpp
  Dialect.cpp
  Equivalence.cpp
  Faults.cpp
  HostOps.cpp
  Launches.cpp
  Machine.cpp
  OpInterfaces.cpp
  Types.cpp
  Views.cpp
  USES Bundle IRUtils Support)
target_link_libraries(ConvertToSPIRVCompilerIR PUBLIC ConvertToSPIRV::Interface)
tospirv_tablegen(CompilerIR Dialect.td
  "Dialect.h.inc=-gen-dialect-decls -dialect=tospirv"
  "Dialect.cpp.inc=-gen-dialect-defs -dialect=tospirv"
  "Attributes.h.inc=-gen-attrdef-decls -attrdefs-dialect=tospirv"
  "Attributes.cpp.inc=-gen-attrdef-defs -attrdefs-dialect=tospirv"
  "Ops.h.inc=-gen-op-decls"
  "Ops.cpp.inc=-gen-op-defs")
add_subdirectory(${PROJECT_SOURCE_DIR}/include/ConvertToSPIRV/Compiler/IR
  ${PROJECT_BINARY_DIR}/include/ConvertToSPIRV/Compiler/IR)
