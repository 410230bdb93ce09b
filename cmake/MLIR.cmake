find_package(MLIR 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)

option(TOSPIRV_PRECOMPILE_HEADERS "Parse MLIR's headers once, not in every file" ON)

# MLIR's headers are nine tenths of a file's compile time, so every library
# shares one precompiled header.
if(TOSPIRV_PRECOMPILE_HEADERS)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Precompiled.cpp CONTENT "")
  add_library(ConvertToSPIRVPrecompiled OBJECT ${PROJECT_BINARY_DIR}/Precompiled.cpp)
  tospirv_configure_target(ConvertToSPIRVPrecompiled)
  target_include_directories(ConvertToSPIRVPrecompiled SYSTEM PRIVATE
    ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
  target_precompile_headers(ConvertToSPIRVPrecompiled PRIVATE
    ${CMAKE_CURRENT_LIST_DIR}/Precompiled.h)
endif()

# Makes `target` compile and link against MLIR. An executable cannot share the
# position-independent precompiled header: give it an OBJECT library.
function(tospirv_use_mlir target)
  target_include_directories(${target} SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
  target_link_libraries(${target} PUBLIC MLIR LLVM)
  if(TOSPIRV_PRECOMPILE_HEADERS)
    target_precompile_headers(${target} REUSE_FROM ConvertToSPIRVPrecompiled)
  endif()
endfunction()

# tospirv_add_mlir_library(<name> <source>... [LINK <target>...])
function(tospirv_add_mlir_library name)
  tospirv_add_library(${name} ${ARGN})
  tospirv_use_mlir(ConvertToSPIRV${name})
endfunction()

# tospirv_add_mlir_tool(<name> <source>... [LINK <target>...])
function(tospirv_add_mlir_tool name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "LINK")
  add_library(${name}-objects OBJECT ${ARG_UNPARSED_ARGUMENTS})
  tospirv_configure_target(${name}-objects)
  tospirv_use_mlir(${name}-objects)
  target_link_libraries(${name}-objects PUBLIC ${ARG_LINK})
  add_executable(${name})
  target_link_libraries(${name} PRIVATE ${name}-objects)
endfunction()

# tospirv_tablegen(<library name> <file.td> <output>=<flags>...)
# Generates each output, in the current binary folder, before the library builds.
function(tospirv_tablegen name definitions)
  set(LLVM_TARGET_DEFINITIONS ${definitions})
  foreach(job IN LISTS ARGN)
    string(REGEX MATCH "^([^=]+)=(.*)$" job "${job}")
    set(output ${CMAKE_MATCH_1})
    separate_arguments(flags UNIX_COMMAND "${CMAKE_MATCH_2}")
    mlir_tablegen(${output} ${flags} EXTRA_INCLUDES ${MLIR_INCLUDE_DIRS}
      ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/lib)
  endforeach()
  cmake_path(GET definitions STEM stem)
  add_public_tablegen_target(ConvertToSPIRV${name}${stem}IncGen)
  add_dependencies(ConvertToSPIRV${name} ConvertToSPIRV${name}${stem}IncGen)
endfunction()
