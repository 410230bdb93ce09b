find_package(MLIR 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)
include(CMakeDependentOption)

cmake_dependent_option(TOSPIRV_LINK_MLIR_DYLIB
  "Link to libMLIR and libLLVM, not to MLIR's component libraries" ON
  "TARGET MLIR;LLVM_LINK_LLVM_DYLIB" OFF)
option(TOSPIRV_PRECOMPILE_HEADERS "Parse MLIR's headers once, not in every file" ON)

if(TOSPIRV_LINK_MLIR_DYLIB)
  set(TOSPIRV_MLIR_LIBRARIES MLIR LLVM)
else()
  # These bring the other components, of which the linker takes what a program uses.
  set(TOSPIRV_MLIR_LIBRARIES MLIRRegisterAllDialects MLIRRegisterAllExtensions
    MLIRRegisterAllPasses MLIROptLib MLIRPluginsLib MLIRSPIRVSerialization)
  # A plugin with a copy of MLIR would have its own registries and type IDs. So a MODULE, a user's
  # too, links none of these, and finds MLIR in the tool that loads it.
  list(TRANSFORM TOSPIRV_MLIR_LIBRARIES REPLACE ".+"
    "$<$<NOT:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,MODULE_LIBRARY>>:\\0>")
  # No component depends on this one, so no tool need have it. It has no state, and a plugin may
  # take a copy. Named by its file, it brings no others.
  list(PREPEND TOSPIRV_MLIR_LIBRARIES $<TARGET_FILE:MLIRAlignmentAttrInterface>)
endif()

# Makes `target` compile as MLIR was compiled.
function(tospirv_use_mlir_headers target)
  target_include_directories(${target} SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
  # A class with RTTI cannot derive from one without, and LLVM's default is none.
  if(NOT LLVM_ENABLE_RTTI)
    target_compile_options(${target} PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-fno-rtti>)
  endif()
endfunction()

# MLIR's headers are nine tenths of a file's compile time, so every library
# shares one precompiled header.
if(TOSPIRV_PRECOMPILE_HEADERS)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Precompiled.cpp CONTENT "")
  add_library(ConvertToSPIRVPrecompiled OBJECT ${PROJECT_BINARY_DIR}/Precompiled.cpp)
  tospirv_configure_target(ConvertToSPIRVPrecompiled)
  tospirv_use_mlir_headers(ConvertToSPIRVPrecompiled)
  target_precompile_headers(ConvertToSPIRVPrecompiled PRIVATE
    ${CMAKE_CURRENT_LIST_DIR}/Precompiled.h)
endif()

# Makes `target` compile and link against MLIR. An executable cannot share the
# position-independent precompiled header: give it an OBJECT library.
function(tospirv_use_mlir target)
  tospirv_use_mlir_headers(${target})
  # An MLIR may come with a newer C++ library than the system's, which it needs.
  target_link_directories(${target} PUBLIC ${LLVM_LIBRARY_DIRS})
  target_link_libraries(${target} PUBLIC ${TOSPIRV_MLIR_LIBRARIES})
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
