cmake_minimum_required(VERSION 3.25)
project(PlainVulkanExample LANGUAGES CXX)

find_package(Vulkan REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(plain-vulkan-example main.cpp)
target_compile_features(plain-vulkan-example PRIVATE cxx_std_17)
target_link_libraries(plain-vulkan-example PRIVATE Vulkan::Vulkan nlohmann_json::nlohmann_json)
