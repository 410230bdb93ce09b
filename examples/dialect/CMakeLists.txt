cmake_minimum_required(VERSION 3.25)
project(Color LANGUAGES C CXX)

# This finds MLIR too.
if(NOT TARGET ConvertToSPIRV::Interface)
  find_package(ConvertToSPIRV 0.1 REQUIRED)
endif()

list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)
include_directories(SYSTEM ${MLIR_INCLUDE_DIRS} ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_SHARED_MODULE_PREFIX "")

set(LLVM_TARGET_DEFINITIONS Color.td)
mlir_tablegen(ColorDialect.h.inc -gen-dialect-decls)
mlir_tablegen(ColorDialect.cpp.inc -gen-dialect-defs)
mlir_tablegen(ColorTypes.h.inc -gen-typedef-decls)
mlir_tablegen(ColorTypes.cpp.inc -gen-typedef-defs)
mlir_tablegen(ColorOps.h.inc -gen-op-decls)
mlir_tablegen(ColorOps.cpp.inc -gen-op-defs)
add_public_tablegen_target(ColorIncGen)

add_library(Color STATIC Color.cpp ColorToSPIRV.cpp)
add_dependencies(Color ColorIncGen)
target_link_libraries(Color PUBLIC ConvertToSPIRV::Interface ConvertToSPIRV::ExtensionSupport)

add_library(ColorPlugin MODULE Plugin.cpp Convert.cpp Integrate.cpp Mirror.cpp)
target_link_libraries(ColorPlugin PRIVATE Color ConvertToSPIRV::Compiler)

add_library(OneOpPlugin MODULE OneOpPlugin.cpp)
target_link_libraries(OneOpPlugin PRIVATE Color)

add_executable(color-opt color-opt.cpp)
target_link_libraries(color-opt PRIVATE
  Color ConvertToSPIRV::AllExtensions ConvertToSPIRV::Conversion ConvertToSPIRV::Finish)
