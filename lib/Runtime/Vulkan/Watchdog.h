//===- Watchdog.h - Bounds on the work of a submission ----------*- C++ -*-===//
//
// An operating system resets a GPU on which one submission takes too long: two
// seconds can be enough, on Windows and with Linux's amdgpu. The time of a
// command is not known in advance, so its operations and the bytes that it
// binds stand in for it. Much work is cut into several submissions, and a
// launch that is too much for one is cut into pieces, each with a part of its
// workgroups.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_WATCHDOG_H
#define CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_WATCHDOG_H

#include "Runtime/Vulkan/Command.h"
#include "Runtime/Vulkan/Device.h"

namespace mlir::tospirv::vulkan {

/// Appends `launch` to `commands`, in as many pieces as it needs and allows.
void appendLaunch(const Device &device, Command launch,
                  std::vector<Command> &commands);

/// Returns how many of `commands`, from the first on, go into one submission.
/// That is at least one.
size_t countForSubmission(const Device &device,
                          std::span<const Command> commands);

} // namespace mlir::tospirv::vulkan

#endif // CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_WATCHDOG_H
