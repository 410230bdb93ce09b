//===- Recording.h - Commands in a Vulkan command buffer --------*- C++ -*-===//
//
// A device may run the commands of a command buffer at the same time, unless a
// barrier separates them. A recording puts a barrier wherever a command depends
// on an earlier one, so that the commands behave as if they ran in order.
//
// The *outline* of a list of commands is the kind and the pipeline of each.
// When a function is called with other sizes or other arrays, its commands
// mostly keep their outline. A recording can take such commands in place of its
// own. It then keeps its descriptor sets, which are the slow part to make, and
// writes only the descriptors that have changed.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_RECORDING_H
#define CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_RECORDING_H

#include "Runtime/Vulkan/Buffer.h"
#include "Runtime/Vulkan/Command.h"

namespace mlir::tospirv::vulkan {

/// No method that changes a recording may be called while it is in flight.
class Recording {
public:
  Recording(Device &device, const vk::raii::CommandPool &pool);

  /// Makes room for any commands with the outline of these. If `isTimed`, they
  /// will run one at a time, with timestamps around each launch.
  void prepare(std::span<const Command> commands, bool isTimed);
  /// Replaces the commands. They must have the outline that was prepared, and
  /// `storages` is the table that their operands refer to.
  void record(std::span<const Command> commands,
              std::span<const BufferOffset> storages);

  vk::CommandBuffer get() const { return *commandBuffer; }
  /// Returns the device's ticks before and after each launch, from the last run
  /// of a timed recording.
  std::vector<uint64_t> getTimestamps() const;
  size_t getBarrierCount() const { return barrierCount; }

private:
  /// What a descriptor was last given.
  struct Descriptor {
    bool operator==(const Descriptor &) const = default;

    uint64_t bufferId = 0, offset = 0, size = 0;
  };
  struct Launch {
    vk::DescriptorSet set;
    std::vector<Descriptor> descriptors;
  };

  void updateDescriptors(Launch &launch, const Command &command,
                         std::span<const BufferOffset> storages,
                         std::span<const vk::DescriptorBufferInfo> ranges);
  void recordLaunch(uint32_t number, const Command &command,
                    std::span<const BufferOffset> storages);

  Device &device;
  vk::raii::CommandBuffer commandBuffer;
  /// Destroying it frees its sets, so those need no owner.
  vk::raii::DescriptorPool descriptorPool = nullptr;
  vk::raii::QueryPool timestamps = nullptr;
  std::vector<Launch> launches;
  bool isTimed = false;
  size_t barrierCount = 0;
};

} // namespace mlir::tospirv::vulkan

#endif // CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_RECORDING_H
