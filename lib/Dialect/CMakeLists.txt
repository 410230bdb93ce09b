tospirv_add_mlir_library(Dialect
  Builders.cpp
  Dialect.cpp
  Faults.cpp
  Launches.cpp
  Prover.cpp
  Ranges.cpp
  Reductions.cpp
  Shapes.cpp
  LINK ConvertToSPIRV::Bundle)
tospirv_tablegen(Dialect Dialect.td
  "Dialect.h.inc=-gen-dialect-decls -dialect=tospirv"
  "Dialect.cpp.inc=-gen-dialect-defs -dialect=tospirv"
  "Attributes.h.inc=-gen-attrdef-decls -attrdefs-dialect=tospirv"
  "Attributes.cpp.inc=-gen-attrdef-defs -attrdefs-dialect=tospirv"
  "Ops.h.inc=-gen-op-decls"
  "Ops.cpp.inc=-gen-op-defs")
