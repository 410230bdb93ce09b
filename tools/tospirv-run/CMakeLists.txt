find_package(CLI11 2.1 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(Threads REQUIRED)

# The fuzzers link these parsers too.
add_library(tospirv-run-arrays STATIC Elements.cpp Inline.cpp Npy.cpp)
tospirv_configure_target(tospirv-run-arrays)
target_include_directories(tospirv-run-arrays PUBLIC .)
target_link_libraries(tospirv-run-arrays PUBLIC ConvertToSPIRVRuntimeCore)

add_executable(tospirv-run
  Caller.cpp
  Compiler.cpp
  Data.cpp
  Interruption.cpp
  KernelStats.cpp
  ListFunctions.cpp
  OpenBundle.cpp
  Profile.cpp
  Run.cpp
  Tune.cpp
  tospirv-run.cpp)
tospirv_configure_target(tospirv-run)
target_link_libraries(tospirv-run PRIVATE
  tospirv-run-arrays CLI11::CLI11 nlohmann_json::nlohmann_json Threads::Threads)
