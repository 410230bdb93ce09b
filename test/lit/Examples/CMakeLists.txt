# The examples that use MLIR, built here for the tests and clang-tidy.
# scripts/test-packages builds them as a user would, which takes several times as long.
add_subdirectory(${PROJECT_SOURCE_DIR}/examples/backend backend)
add_subdirectory(${PROJECT_SOURCE_DIR}/examples/dialect dialect)
add_subdirectory(${PROJECT_SOURCE_DIR}/examples/in-process in-process)

foreach(target IN ITEMS Color ColorPlugin HeaderPlugin OneOpPlugin color-opt in-process-example)
  tospirv_configure_target(${target})
  tospirv_use_mlir(${target})
  # With a library's flags, each shares the precompiled header and a run of clang-tidy.
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF DEFINE_SYMBOL "")
  target_compile_options(${target} PRIVATE -fPIC)
endforeach()
