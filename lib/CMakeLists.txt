add_subdirectory(Bundle)

if(TOSPIRV_BUILD_RUNTIME)
  add_subdirectory(Runtime)
endif()

if(TOSPIRV_BUILD_COMPILER)
  add_subdirectory(Conversion)
  add_subdirectory(Finish)
  add_subdirectory(Dialect)
  add_subdirectory(Dispatch)
  add_subdirectory(Codegen)
  add_subdirectory(Target)
endif()
