tospirv_add_compiler_layer(IR
  AttentionOps.cpp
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
  ScanOps.cpp
  ScatterOps.cpp
  SortOps.cpp
  Types.cpp
  Views.cpp
  USES Bundle IRUtils Support)
target_link_libraries(ConvertToSPIRVCompilerIR PUBLIC ConvertToSPIRV::Interface)
tospirv_tablegen(CompilerIR Dialect.td
  "Dialect.h.inc=-gen-dialect-decls -dialect=tospirv"
  "Dialect.cpp.inc=-gen-dialect-defs -dialect=tospirv"
  "Attributes.h.inc=-gen-attrdef-decls -attrdefs-dialect=tospirv"
  "Ops.h.inc=-gen-op-decls"
  "Ops.cpp.inc=-gen-op-defs")
foreach(family IN ITEMS Attention Scan Scatter Sort)
  tospirv_tablegen(CompilerIR ${family}Ops.td
    "${family}Attributes.h.inc=-gen-attrdef-decls -attrdefs-dialect=tospirv"
    "${family}Ops.h.inc=-gen-op-decls"
    "${family}Ops.cpp.inc=-gen-op-defs")
endforeach()
tospirv_tablegen(CompilerIR Attributes.td
  "Attributes.cpp.inc=-gen-attrdef-defs -attrdefs-dialect=tospirv")
add_subdirectory(${PROJECT_SOURCE_DIR}/include/ConvertToSPIRV/Compiler/IR
  ${PROJECT_BINARY_DIR}/include/ConvertToSPIRV/Compiler/IR)
