# Not find_package(Python3): the first python3 on PATH may not see the numpy
# that apt installed.
function(tospirv_has_numpy result python)
  execute_process(COMMAND ${python} -c "import numpy" RESULT_VARIABLE status ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(TOSPIRV_PYTHON python3 VALIDATOR tospirv_has_numpy REQUIRED
  DOC "A Python with numpy, for the tests")
find_program(TOSPIRV_LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

# Tests that are programs of their own: each folder with a CMakeLists.txt.
file(GLOB programs RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(program IN LISTS programs)
  cmake_path(GET program PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
