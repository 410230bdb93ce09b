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

add_subdirectory(lit)
add_subdirectory(unit)
