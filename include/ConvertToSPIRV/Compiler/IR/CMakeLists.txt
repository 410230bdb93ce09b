tospirv_tablegen(CompilerIR OpInterfaces.td
  "OpInterfaces.h.inc=-gen-op-interface-decls"
  "OpInterfaces.cpp.inc=-gen-op-interface-defs")
