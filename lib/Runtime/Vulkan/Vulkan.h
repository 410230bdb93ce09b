//===- Vulkan.h - Vulkan-Hpp, as the runtime uses it ------------*- C++ -*-===//
//
// Every function comes from a `vkGetInstanceProcAddr`, so the runtime links no
// loader, has no global state, and can use an application's.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_VULKAN_H
#define CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_VULKAN_H

#define VK_NO_PROTOTYPES
#define VULKAN_HPP_ENABLE_DYNAMIC_LOADER_TOOL 0
#define VULKAN_HPP_NO_SMART_HANDLE
#define VULKAN_HPP_NO_SPACESHIP_OPERATOR

#include <vulkan/vulkan_raii.hpp>

#endif // CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_VULKAN_H
