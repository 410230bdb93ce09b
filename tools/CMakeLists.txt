if(TOSPIRV_BUILD_COMPILER)
  add_subdirectory(plugin)
  add_subdirectory(tospirv-compile)
  add_subdirectory(tospirv-opt)
endif()

if(TOSPIRV_BUILD_RUNTIME)
  add_subdirectory(tospirv-run)
endif()
