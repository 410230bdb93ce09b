set(TOSPIRV_LLVM_BIN ${LLVM_TOOLS_BINARY_DIR} CACHE INTERNAL "For scripts/test")
find_program(TOSPIRV_LIT NAMES lit llvm-lit NAMES_PER_DIR HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
# conda-forge keeps this, `not` and `split-file` apart from LLVM's other tools.
find_program(TOSPIRV_FILECHECK FileCheck
  HINTS ${LLVM_TOOLS_BINARY_DIR} ${LLVM_BINARY_DIR}/libexec/llvm REQUIRED)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

add_subdirectory(Examples)
add_subdirectory(Plugins)
