find_package(nlohmann_json 3.11 REQUIRED)
# Only its header is used.
find_path(TOSPIRV_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

tospirv_add_library(Bundle
  Bundle.cpp
  Files.cpp
  JSON.cpp
  Manifest.cpp
  Outputs.cpp
  TargetDescription.cpp)
target_link_libraries(ConvertToSPIRVBundle PRIVATE
  $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_include_directories(ConvertToSPIRVBundle SYSTEM PUBLIC
  $<BUILD_INTERFACE:${TOSPIRV_XXHASH_INCLUDE_DIR}>)
