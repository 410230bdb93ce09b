cmake_minimum_required(VERSION 3.25)
project(HeaderBackend LANGUAGES C CXX)

if(NOT TARGET ConvertToSPIRV::Interface)
  find_package(ConvertToSPIRV 0.1 REQUIRED)
endif()

# The registry of back ends is in the tool that loads the plugin, so this must not
# link a second one from ConvertToSPIRV::Compiler.
add_library(HeaderPlugin MODULE HeaderPlugin.cpp)
set_target_properties(HeaderPlugin PROPERTIES PREFIX "")
target_link_libraries(HeaderPlugin PRIVATE ConvertToSPIRV::Interface)
