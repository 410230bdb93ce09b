cmake_minimum_required(VERSION 3.25)
project(CAPIExample LANGUAGES C)

if(NOT TARGET ConvertToSPIRV::Runtime)
  find_package(ConvertToSPIRV REQUIRED)
endif()

add_executable(c-api-example main.c)
target_link_libraries(c-api-example PRIVATE ConvertToSPIRV::Runtime)
