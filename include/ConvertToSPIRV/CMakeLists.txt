tospirv_tablegen(Interface IndexedAccess.td
  "IndexedAccess.h.inc=-gen-op-interface-decls"
  "IndexedAccess.cpp.inc=-gen-op-interface-defs")
