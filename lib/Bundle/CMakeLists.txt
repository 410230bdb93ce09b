find_package(nlohmann_json 3.11 REQUIRED)

tospirv_add_library(Bundle
  Bundle.cpp
  JSON.cpp
  Manifest.cpp
  PortableTargets.cpp
  Reader.cpp
  Safetensors.cpp
  SingleFile.cpp
  TargetDescription.cpp
  LINK ConvertToSPIRV::Support)
target_link_libraries(ConvertToSPIRVBundle PRIVATE
  $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
