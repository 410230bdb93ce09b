//===- Vulkan.h - Vulkan-Hpp, as the runtime uses it ------------*- C++ -*-===//
//
// This folder is the runtime's device layer. It finds and opens devices,
// allocates buffers, compiles pipelines and records commands. It knows nothing
// of arrays or schedules, and includes nothing from the folder above it.
//
// Include Vulkan only through this header. It configures Vulkan-Hpp to look up
// every function through a `vkGetInstanceProcAddr`. So the runtime does not
// link the Vulkan loader, has no global state, and can share an application's
// instance.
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
