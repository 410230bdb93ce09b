find_package(Threads REQUIRED)
find_package(Vulkan REQUIRED)

# It forks, and only the compiler writes bundles.
if(UNIX)
  add_executable(tospirv-test-bundle-writer bundle-writer.cpp)
  tospirv_configure_target(tospirv-test-bundle-writer)
  target_link_libraries(tospirv-test-bundle-writer PRIVATE ConvertToSPIRV::Bundle)
endif()

add_executable(tospirv-test-choose-variant choose-variant.cpp)
tospirv_configure_target(tospirv-test-choose-variant)
target_link_libraries(tospirv-test-choose-variant PRIVATE ConvertToSPIRVRuntimeCore)

add_executable(tospirv-test-compile-kernels compile-kernels.cpp)
tospirv_configure_target(tospirv-test-compile-kernels)
target_link_libraries(tospirv-test-compile-kernels PRIVATE ConvertToSPIRVRuntimeCore)

add_executable(tospirv-test-kept-plans kept-plans.cpp)
tospirv_configure_target(tospirv-test-kept-plans)
target_link_libraries(tospirv-test-kept-plans PRIVATE ConvertToSPIRVRuntimeCore)

add_library(tospirv-mock-device STATIC MockDevice.cpp)
tospirv_configure_target(tospirv-mock-device)
# Vulkan's structures are meant to be filled in part.
target_compile_options(tospirv-mock-device PUBLIC -Wno-missing-field-initializers)
target_link_libraries(tospirv-mock-device PUBLIC
  ConvertToSPIRV::Runtime Threads::Threads Vulkan::Vulkan)

foreach(name IN ITEMS
    asynchronous-calls c-api device-memory driver-errors many-calls random-calls watchdog)
  add_executable(tospirv-test-${name} ${name}.cpp)
  tospirv_configure_target(tospirv-test-${name})
  target_link_libraries(tospirv-test-${name} PRIVATE tospirv-mock-device)
endforeach()

add_executable(tospirv-test-programs-c-api programs-c-api.cpp)
tospirv_configure_target(tospirv-test-programs-c-api)
target_link_libraries(tospirv-test-programs-c-api PRIVATE
  ConvertToSPIRV::Runtime ConvertToSPIRV::Support)

add_executable(tospirv-test-abi abi.cpp)
tospirv_configure_target(tospirv-test-abi)
target_link_libraries(tospirv-test-abi PRIVATE ConvertToSPIRV::Runtime Vulkan::Headers)

# These see only the headers of the first release, and run with today's library.
set(release ${PROJECT_SOURCE_DIR}/test/lit/Runtime/Inputs/version-1)
foreach(source IN ITEMS abi.cpp ${release}/call.c ${release}/example.c)
  cmake_path(GET source STEM name)
  add_executable(tospirv-test-version-1-${name} ${source})
  target_include_directories(tospirv-test-version-1-${name} PRIVATE ${release}/include)
  target_link_libraries(tospirv-test-version-1-${name} PRIVATE
    $<LINK_ONLY:ConvertToSPIRV::Runtime> Vulkan::Headers)
endforeach()

# It makes symbolic links, which Windows reserves for administrators.
if(UNIX)
  add_executable(tospirv-test-pipelines pipelines.cpp)
  tospirv_configure_target(tospirv-test-pipelines)
  target_compile_options(tospirv-test-pipelines PRIVATE -Wno-missing-field-initializers)
  target_link_libraries(tospirv-test-pipelines PRIVATE
    ConvertToSPIRV::Runtime Threads::Threads Vulkan::Vulkan)
endif()

# Every build compiles the fuzz targets, so that they keep up with the parsers.
add_library(tospirv-fuzz-objects OBJECT Fuzzers/Fuzzers.cpp)
tospirv_configure_target(tospirv-fuzz-objects)
target_compile_definitions(tospirv-fuzz-objects PRIVATE FUZZ_TARGET=fuzzManifest)
target_link_libraries(tospirv-fuzz-objects PRIVATE tospirv-run-arrays)

add_subdirectory(${PROJECT_SOURCE_DIR}/examples/c-api c-api)
add_subdirectory(${PROJECT_SOURCE_DIR}/examples/plain-vulkan plain-vulkan)

if(TOSPIRV_BUILD_COMPILER)
  add_executable(tospirv-test-compiler-c-api compiler-c-api.cpp)
  tospirv_configure_target(tospirv-test-compiler-c-api)
  target_link_libraries(tospirv-test-compiler-c-api PRIVATE
    ConvertToSPIRV::CompilerC ConvertToSPIRV::Support Threads::Threads)
  add_subdirectory(${PROJECT_SOURCE_DIR}/examples/compile-c compile-c)
endif()
