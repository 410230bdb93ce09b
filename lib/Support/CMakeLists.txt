# Only its header is used.
find_path(TOSPIRV_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

if(WIN32)
  set(system Windows/Process.cpp Windows/System.cpp Windows/Win32.cpp)
else()
  set(system Posix/Process.cpp Posix/System.cpp)
endif()

tospirv_add_library(Support Contents.cpp Files.cpp Format.cpp Outputs.cpp ${system}
  LINK ${CMAKE_DL_LIBS})
target_include_directories(ConvertToSPIRVSupport SYSTEM PUBLIC
  $<BUILD_INTERFACE:${TOSPIRV_XXHASH_INCLUDE_DIR}>)
