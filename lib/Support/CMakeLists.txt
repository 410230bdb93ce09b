# Only its header is used.
find_path(TOSPIRV_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

tospirv_add_library(Support Contents.cpp Files.cpp Format.cpp Outputs.cpp)
target_include_directories(ConvertToSPIRVSupport SYSTEM PUBLIC
  $<BUILD_INTERFACE:${TOSPIRV_XXHASH_INCLUDE_DIR}>)
