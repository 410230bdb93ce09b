//===- Recording.h - A batch as a Vulkan command buffer ---------*- C++ -*-===//
//
// It can be run again for as long as the buffers and pipelines in it exist.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_RECORDING_H
#define CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_RECORDING_H

#include "Runtime/Batch.h"
#include "Runtime/Vulkan/Device.h"

namespace mlir::tospirv::runtime {

class Recording {
public:
  /// Each storage of `batch` must have its place. If `isTimed`, launches run
  /// one at a time, between timestamps.
  Recording(Device &device, const Batch &batch, bool isTimed = false);

  void run() const { device.run(*commands); }

  /// Returns the milliseconds that each launch of a timed recording last took.
  std::vector<double> getLaunchTimes() const;
  size_t getBarrierCount() const { return barrierCount; }

private:
  void recordLaunch(const Command &command,
                    std::span<const vk::DescriptorBufferInfo> ranges);
  void record(const Command &command,
              std::span<const vk::DescriptorBufferInfo> ranges);

  Device &device;
  vk::raii::DescriptorPool descriptors = nullptr;
  vk::raii::QueryPool timestamps = nullptr;
  std::shared_ptr<vk::raii::CommandBuffer> commands;
  uint32_t timestampCount = 0;
  size_t barrierCount = 0;
};

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_RECORDING_H
