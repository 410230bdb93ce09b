tospirv_add_mlir_library(Driver
  Advice.cpp
  Driver.cpp
  Progress.cpp
  Source.cpp
  SourceNames.cpp
  LINK ConvertToSPIRV::Compiler)

# The C API's object is made apart from its library, whose users must not get MLIR's flags.
find_package(Threads REQUIRED)
add_library(ConvertToSPIRVCompilerCObjects OBJECT CAPI.cpp)
tospirv_configure_target(ConvertToSPIRVCompilerCObjects)
tospirv_use_mlir(ConvertToSPIRVCompilerCObjects)
target_link_libraries(ConvertToSPIRVCompilerCObjects PUBLIC ConvertToSPIRV::Driver)
set_source_files_properties(CAPI.cpp PROPERTIES
  COMPILE_DEFINITIONS TOSPIRV_VERSION="${PROJECT_VERSION}")

add_library(ConvertToSPIRVCompilerC SHARED)
add_library(ConvertToSPIRV::CompilerC ALIAS ConvertToSPIRVCompilerC)
tospirv_configure_target(ConvertToSPIRVCompilerC)
set_target_properties(ConvertToSPIRVCompilerC PROPERTIES
  EXPORT_NAME CompilerC
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
target_link_libraries(ConvertToSPIRVCompilerC PRIVATE
  ConvertToSPIRVCompilerCObjects Threads::Threads)
target_link_options(ConvertToSPIRVCompilerC PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
