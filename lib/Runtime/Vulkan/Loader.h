//===- Loader.h - Finding the Vulkan loader ---------------------*- C++ -*-===//
//
// The *loader* is the library that finds the system's Vulkan drivers. It is
// opened at run time, so that a machine without it gets advice and not a
// program that cannot start.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_LOADER_H
#define CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_LOADER_H

#include "Runtime/Vulkan/Vulkan.h"

namespace mlir::tospirv::vulkan {

/// The loader is never closed: drivers' threads may outlive their instance.
PFN_vkGetInstanceProcAddr openLoader();

/// Fails with `cause`, and says what to install on this system.
[[noreturn]] void failWithoutDriver(const std::string &cause);

} // namespace mlir::tospirv::vulkan

#endif // CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_LOADER_H
