add_subdirectory(Support)
add_subdirectory(Bundle)

if(TOSPIRV_BUILD_RUNTIME)
  add_subdirectory(Runtime)
endif()

if(TOSPIRV_BUILD_COMPILER)
  add_subdirectory(IRUtils)
  add_subdirectory(Conversion)
  add_subdirectory(Finish)
  add_subdirectory(Compiler)
  add_subdirectory(Driver)
endif()
