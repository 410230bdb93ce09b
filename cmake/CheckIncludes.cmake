# Usage: cmake -DFOLDER=<folder> -DALLOWED=<folder>;... -P CheckIncludes.cmake
# Fails if a file under FOLDER includes one of the project's internal headers from outside the
# ALLOWED folders. The headers of MLIR and LLVM, and those of the conversion, are always allowed.

list(JOIN ALLOWED "|" allowed_pattern)
list(JOIN ALLOWED ", " allowed_text)
file(GLOB_RECURSE files ${FOLDER}/*.cpp ${FOLDER}/*.h)
foreach(file IN LISTS files)
  file(STRINGS ${file} lines REGEX "^ *# *include *(\"|<Compiler/)")
  foreach(line IN LISTS lines)
    string(REGEX MATCH "[\"<]([^\">]*)" header "${line}")
    set(header ${CMAKE_MATCH_1})
    # The public headers of a layer count as that layer's.
    string(REGEX REPLACE "^ConvertToSPIRV/Compiler/" "Compiler/" path "${header}")
    if(NOT path MATCHES "^(${allowed_pattern}|ConvertToSPIRV|llvm|mlir)/" OR header MATCHES "\\.\\./")
      message(SEND_ERROR "${file} includes ${header}, but its layer may use only: ${allowed_text}")
    endif()
  endforeach()
endforeach()
