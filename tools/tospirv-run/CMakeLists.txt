find_package(CLI11 2.1 REQUIRED)

add_executable(tospirv-run
  Compiler.cpp
  Data.cpp
  Inline.cpp
  Npy.cpp
  Run.cpp
  tospirv-run.cpp)
tospirv_configure_target(tospirv-run)
target_compile_definitions(tospirv-run PRIVATE TOSPIRV_VERSION="${PROJECT_VERSION}")
target_link_libraries(tospirv-run PRIVATE ConvertToSPIRVRuntimeCore CLI11::CLI11)
