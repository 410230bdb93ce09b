add_compile_definitions(TOSPIRV_VERSION="${PROJECT_VERSION}")

if(TOSPIRV_BUILD_COMPILER)
  include_directories(common)
  add_subdirectory(plugin)
  add_subdirectory(tospirv-compile)
  add_subdirectory(tospirv-opt)
  add_subdirectory(tospirv-serialize)
endif()

if(TOSPIRV_BUILD_RUNTIME)
  add_subdirectory(tospirv-run)
endif()
