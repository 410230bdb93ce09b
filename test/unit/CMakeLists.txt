add_subdirectory(Platforms)
add_subdirectory(Runtime)

find_package(GTest CONFIG QUIET)
if(NOT GTest_FOUND)
  message(STATUS "GoogleTest is missing, so the unit tests are left out")
  return()
endif()

# One program for all, since each link against MLIR takes its time.
tospirv_add_mlir_tool(tospirv-unit-tests
  Compiler/AliasingTest.cpp
  Compiler/Interpreter.cpp
  Compiler/ProverTest.cpp
  Compiler/RandomFunction.cpp
  Compiler/RangesTest.cpp
  Runtime/MemoryPlanTest.cpp
  LINK ConvertToSPIRV::CompilerModels ConvertToSPIRVRuntimeCore)
# Linked apart from the objects: its flags would keep them from the precompiled header.
target_link_libraries(tospirv-unit-tests PRIVATE GTest::gtest_main)
get_target_property(folders GTest::gtest INTERFACE_INCLUDE_DIRECTORIES)
target_include_directories(tospirv-unit-tests-objects SYSTEM PRIVATE ${folders})
