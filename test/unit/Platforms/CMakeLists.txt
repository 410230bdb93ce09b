add_executable(tospirv-test-other-devices other-devices.cpp)
tospirv_configure_target(tospirv-test-other-devices)
target_link_libraries(tospirv-test-other-devices PRIVATE ConvertToSPIRVRuntimeCore)

if(MINGW)
  add_executable(tospirv-test-windows Windows/windows.cpp)
  tospirv_configure_target(tospirv-test-windows)
  target_link_libraries(tospirv-test-windows PRIVATE
    ConvertToSPIRV::Runtime ConvertToSPIRV::Support)

  add_executable(tospirv-test-bridge Windows/bridge.cpp)
  tospirv_configure_target(tospirv-test-bridge)
  target_link_libraries(tospirv-test-bridge PRIVATE ConvertToSPIRV::Support)
  # It starts at wmain.
  target_link_options(tospirv-test-bridge PRIVATE -municode)
endif()
