//===- Executables.h - What a driver has made of a kernel -------*- C++ -*-===//
//
// A driver compiles a kernel's SPIR-V to machine code, and only it knows how
// many registers that takes, or whether they spill. It tells through
// VK_KHR_pipeline_executable_properties, which calls each piece of machine code
// in a pipeline an *executable*. A compute pipeline usually has one.
//
// Asking submits nothing to the device. So it also works with a driver that has
// no hardware behind it, and can only compile.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_EXECUTABLES_H
#define CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_EXECUTABLES_H

#include "Runtime/Vulkan/Pipeline.h"

#include <variant>

namespace mlir::tospirv::vulkan {

/// One figure, such as a number of registers. Vulkan leaves it to each driver
/// which figures there are, and what they are called.
struct Statistic {
  std::string name;
  std::variant<bool, int64_t, uint64_t, double> value;
};

struct Executable {
  std::string name;
  /// 0 if the driver does not say.
  uint32_t subgroupSize = 0;
  std::vector<Statistic> statistics;
  /// Empty unless it was asked for, and the driver gives it as text.
  std::string disassembly;
};

/// Fails unless the driver of `device` can describe executables. To have it do
/// so, open the device with the feature `kExecutableInfo`.
void checkDescribesExecutables(const PhysicalDevice &device);

/// Returns the flags that make a driver keep what `describeExecutables` asks.
vk::PipelineCreateFlags getCaptureFlags(bool keepsDisassembly);

/// Compiles `pipeline` if it is not compiled yet, and describes the result. Its
/// flags must be those of `getCaptureFlags`.
std::vector<Executable> describeExecutables(Device &device,
                                            const Pipeline &pipeline);

} // namespace mlir::tospirv::vulkan

#endif // CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_EXECUTABLES_H
