find_package(Threads REQUIRED)
find_package(Vulkan REQUIRED)

add_executable(tospirv-test-bundle-writer bundle-writer.cpp)
tospirv_configure_target(tospirv-test-bundle-writer)
target_link_libraries(tospirv-test-bundle-writer PRIVATE ConvertToSPIRV::Bundle)

add_executable(tospirv-test-choose-variant choose-variant.cpp)
tospirv_configure_target(tospirv-test-choose-variant)
target_link_libraries(tospirv-test-choose-variant PRIVATE ConvertToSPIRVRuntimeCore)

add_executable(tospirv-test-compile-kernels compile-kernels.cpp)
tospirv_configure_target(tospirv-test-compile-kernels)
target_link_libraries(tospirv-test-compile-kernels PRIVATE ConvertToSPIRVRuntimeCore)

add_executable(tospirv-test-c-api c-api.cpp)
tospirv_configure_target(tospirv-test-c-api)
# Vulkan's structures are meant to be filled in part.
target_compile_options(tospirv-test-c-api PRIVATE -Wno-missing-field-initializers)
target_link_libraries(tospirv-test-c-api PRIVATE
  ConvertToSPIRV::Runtime Threads::Threads Vulkan::Vulkan)

add_executable(tospirv-test-pipelines pipelines.cpp)
tospirv_configure_target(tospirv-test-pipelines)
target_compile_options(tospirv-test-pipelines PRIVATE -Wno-missing-field-initializers)
target_link_libraries(tospirv-test-pipelines PRIVATE
  ConvertToSPIRV::Runtime Threads::Threads Vulkan::Vulkan)

# Every build compiles the fuzz targets, so that they keep up with the parsers.
add_library(tospirv-fuzz-objects OBJECT Fuzzers/Fuzzers.cpp)
tospirv_configure_target(tospirv-fuzz-objects)
target_compile_definitions(tospirv-fuzz-objects PRIVATE FUZZ_TARGET=fuzzManifest)
target_link_libraries(tospirv-fuzz-objects PRIVATE tospirv-run-arrays)

add_subdirectory(${PROJECT_SOURCE_DIR}/examples/c-api c-api)
add_subdirectory(${PROJECT_SOURCE_DIR}/examples/plain-vulkan plain-vulkan)
