//===- Recording.h - Commands in a Vulkan command buffer --------*- C++ -*-===//
//
// A device may run the commands of a command buffer at the same time, unless a
// barrier separates them. A recording puts a barrier wherever a command depends
// on an earlier one, so that the commands behave as if they ran in order. It
// can be run again for as long as its buffers and pipelines exist.
//
// An operating system resets a GPU on which one submission takes too long, as
// little as two seconds with Linux's amdgpu. So much work is cut into several
// command buffers, which are submitted one by one without a wait in between.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_RECORDING_H
#define CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_RECORDING_H

#include "Runtime/Vulkan/Command.h"
#include "Runtime/Vulkan/Device.h"

namespace mlir::tospirv::vulkan {

/// Where a storage starts.
struct BufferOffset {
  vk::Buffer buffer;
  uint64_t offset;
};

class Recording {
public:
  /// `storages` is the table that the commands' operands refer to. If
  /// `isTimed`, commands run one at a time, with timestamps around each launch.
  Recording(Device &device, std::span<const Command> commands,
            std::span<const BufferOffset> storages, bool isTimed);

  /// Submits the commands and waits for them.
  void run() const { device.run(commandBuffers); }

  /// Returns the device's ticks before and after each launch, from the last run
  /// of a timed recording.
  std::vector<uint64_t> getTimestamps() const;
  size_t getBarrierCount() const { return barrierCount; }
  size_t getCommandBufferCount() const { return commandBuffers.size(); }

private:
  void startCommandBuffer();
  void createPools(std::span<const Command> commands, bool isTimed);
  void recordLaunch(const Command &command,
                    std::span<const vk::DescriptorBufferInfo> ranges);
  void record(const Command &command,
              std::span<const vk::DescriptorBufferInfo> ranges);

  Device &device;
  vk::raii::DescriptorPool descriptors = nullptr;
  vk::raii::QueryPool timestamps = nullptr;
  std::vector<std::shared_ptr<vk::raii::CommandBuffer>> commandBuffers;
  /// The last of those, to which commands are added.
  vk::raii::CommandBuffer *commandBuffer = nullptr;
  uint32_t timestampCount = 0;
  size_t barrierCount = 0;
};

} // namespace mlir::tospirv::vulkan

#endif // CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_RECORDING_H
