cmake_minimum_required(VERSION 3.25)
project(CompileCExample LANGUAGES C)

if(NOT TARGET ConvertToSPIRV::CompilerC)
  find_package(ConvertToSPIRV REQUIRED COMPONENTS CompilerC Runtime)
endif()

add_executable(compile-c-example main.c)
target_link_libraries(compile-c-example PRIVATE ConvertToSPIRV::CompilerC ConvertToSPIRV::Runtime)
