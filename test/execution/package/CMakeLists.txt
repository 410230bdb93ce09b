# A user's project, which scripts/test-packages builds outside the checkout.
cmake_minimum_required(VERSION 3.25)
project(User LANGUAGES C CXX)

if(GIT_URL)
  include(FetchContent)
  set(TOSPIRV_BUILD_COMPILER OFF)
  FetchContent_Declare(ConvertToSPIRV GIT_REPOSITORY ${GIT_URL} GIT_TAG ${GIT_TAG})
  FetchContent_MakeAvailable(ConvertToSPIRV)
else()
  find_package(ConvertToSPIRV 0.1 REQUIRED)
  add_executable(convert convert.cpp)
  target_link_libraries(convert PRIVATE ConvertToSPIRV::Conversion ConvertToSPIRV::Arith
    ConvertToSPIRV::Func)
endif()

add_executable(call call.c)
target_link_libraries(call PRIVATE ConvertToSPIRV::Runtime)
