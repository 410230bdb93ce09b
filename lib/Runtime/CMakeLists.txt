# The loader is opened at run time, so only the headers are needed.
find_path(TOSPIRV_VULKAN_INCLUDE_DIR vulkan/vulkan_raii.hpp
  HINTS $ENV{VULKAN_SDK}/include REQUIRED)

# The C++ core, which both the C API and tospirv-run link statically.
add_library(ConvertToSPIRVRuntimeCore STATIC
  Array.cpp
  Batch.cpp
  Constants.cpp
  Executor.cpp
  Heap.cpp
  Interpreter.cpp
  KernelBinary.cpp
  Memory.cpp
  MemoryPlan.cpp
  Outcomes.cpp
  Pipelines.cpp
  PrintLog.cpp
  Program.cpp
  Routine.cpp
  Transfers.cpp
  Variants.cpp
  # The device layer, which includes nothing from the files above.
  Vulkan/Buffer.cpp
  Vulkan/Device.cpp
  Vulkan/Executables.cpp
  Vulkan/Features.cpp
  Vulkan/Loader.cpp
  Vulkan/MatrixExtension.cpp
  Vulkan/PhysicalDevice.cpp
  Vulkan/Pipeline.cpp
  Vulkan/Queue.cpp
  Vulkan/Recording.cpp
  Vulkan/Submitter.cpp
  Vulkan/Watchdog.cpp)
tospirv_configure_target(ConvertToSPIRVRuntimeCore)
target_include_directories(ConvertToSPIRVRuntimeCore SYSTEM PUBLIC ${TOSPIRV_VULKAN_INCLUDE_DIR})
target_link_libraries(ConvertToSPIRVRuntimeCore PUBLIC ConvertToSPIRV::Bundle)
target_precompile_headers(ConvertToSPIRVRuntimeCore PRIVATE Vulkan/Vulkan.h)

add_library(ConvertToSPIRVRuntime SHARED
  CAPI/Arrays.cpp
  CAPI/Calls.cpp
  CAPI/Devices.cpp
  CAPI/Errors.cpp
  CAPI/Programs.cpp)
add_library(ConvertToSPIRV::Runtime ALIAS ConvertToSPIRVRuntime)
tospirv_configure_target(ConvertToSPIRVRuntime)
set_target_properties(ConvertToSPIRVRuntime PROPERTIES
  EXPORT_NAME Runtime
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_libraries(ConvertToSPIRVRuntime PRIVATE ConvertToSPIRVRuntimeCore)
target_precompile_headers(ConvertToSPIRVRuntime REUSE_FROM ConvertToSPIRVRuntimeCore)
tospirv_export_c_api(ConvertToSPIRVRuntime)
