cmake_minimum_required(VERSION 3.25)
project(InProcessExample LANGUAGES C CXX)

if(NOT TARGET ConvertToSPIRV::Compiler)
  find_package(ConvertToSPIRV 0.1 REQUIRED)
endif()

add_executable(in-process-example main.cpp)
target_link_libraries(in-process-example PRIVATE ConvertToSPIRV::Compiler)
