//===- Recording.cpp - Commands in a Vulkan command buffer ----------------===//

#include "Runtime/Vulkan/Recording.h"
#include "Runtime/Vulkan/Pipeline.h"

#include <algorithm>

using namespace mlir::tospirv;
using namespace mlir::tospirv::vulkan;

using PipelineStage = vk::PipelineStageFlagBits;
using AccessFlag = vk::AccessFlagBits;

namespace {

/// One side of a barrier: the work that it waits for, or that it holds back.
struct Scope {
  vk::PipelineStageFlags stages;
  vk::AccessFlags accesses;
};

/// The accesses since the last barrier. A new access conflicts with one of them
/// if their bytes overlap and either writes. They are compared as ranges of
/// buffers, not by array, because an array may reuse the memory of a dead one.
class Hazards {
public:
  bool conflicts(const vk::DescriptorBufferInfo &range, bool isWritten) const {
    auto overlaps = [&](const vk::DescriptorBufferInfo &other) {
      return other.buffer == range.buffer &&
             other.offset < range.offset + range.range &&
             range.offset < other.offset + other.range;
    };
    return std::ranges::any_of(writes, overlaps) ||
           (isWritten && std::ranges::any_of(reads, overlaps));
  }

  void add(const vk::DescriptorBufferInfo &range, bool isWritten) {
    (isWritten ? writes : reads).push_back(range);
  }

private:
  std::vector<vk::DescriptorBufferInfo> reads;
  std::vector<vk::DescriptorBufferInfo> writes;
};

} // namespace

/// The bytes that commands work on stand in for their time, which is unknown. A
/// command buffer ends once it has this many. A fast GPU needs about half a
/// millisecond just to read them, which hides the cost of a submission. As the
/// products of a large model they are some 200 GFLOP, well under a second's
/// work for an integrated GPU.
constexpr uint64_t kCommandBufferBytes = uint64_t(512) << 20;

constexpr Scope kOurWork = {
    PipelineStage::eComputeShader | PipelineStage::eTransfer,
    AccessFlag::eShaderRead | AccessFlag::eShaderWrite |
        AccessFlag::eTransferRead | AccessFlag::eTransferWrite};
constexpr Scope kAnyWork = {PipelineStage::eAllCommands,
                            AccessFlag::eMemoryRead | AccessFlag::eMemoryWrite};
constexpr Scope kAnyWorkAndHost = {kAnyWork.stages | PipelineStage::eHost,
                                   kAnyWork.accesses | AccessFlag::eHostRead};

static void recordBarrier(const vk::raii::CommandBuffer &commands, Scope before,
                          Scope after) {
  commands.pipelineBarrier(before.stages, after.stages, {},
                           vk::MemoryBarrier(before.accesses, after.accesses),
                           nullptr, nullptr);
}

void Recording::startCommandBuffer() {
  commandBuffer = commandBuffers.emplace_back(device.takeCommandBuffer()).get();
  commandBuffer->begin({});
}

/// Makes room for the descriptors and timestamps of the launches. The command
/// buffer must have begun, since timestamps are reset by a command.
void Recording::createPools(std::span<const Command> commands, bool isTimed) {
  uint32_t launchCount = 0;
  uint32_t bindingCount = 0;
  for (const Command &command : commands) {
    if (command.kind == Command::Kind::Launch) {
      ++launchCount;
      bindingCount += command.operands.size();
    }
  }
  if (bindingCount != 0) {
    vk::DescriptorPoolSize size(vk::DescriptorType::eStorageBuffer,
                                bindingCount);
    descriptors = device.get().createDescriptorPool({{}, launchCount, size});
  }
  if (isTimed && launchCount != 0) {
    timestamps = device.get().createQueryPool(
        {{}, vk::QueryType::eTimestamp, 2 * launchCount});
    commandBuffer->resetQueryPool(*timestamps, 0, 2 * launchCount);
  }
}

Recording::Recording(Device &device, std::span<const Command> commands,
                     std::span<const BufferOffset> storages, bool isTimed)
    : device(device) {
  startCommandBuffer();
  createPools(commands, isTimed);
  // The first and last barriers order these commands against other work on the
  // queue, which may be the application's.
  recordBarrier(*commandBuffer, kAnyWork, kOurWork);
  Hazards hazards;
  uint64_t bytes = 0;
  for (const Command &command : commands) {
    // A barrier also orders the commands of earlier submissions, so the hazards
    // carry over.
    if (bytes >= kCommandBufferBytes) {
      commandBuffer->end();
      startCommandBuffer();
      bytes = 0;
    }
    std::vector<vk::DescriptorBufferInfo> ranges;
    bool needsBarrier = isTimed;
    for (const Operand &operand : command.operands) {
      const BufferOffset &storage = storages[operand.storage];
      ranges.emplace_back(storage.buffer, storage.offset + operand.offset,
                          operand.size);
      bytes += operand.size;
      needsBarrier |= hazards.conflicts(ranges.back(), operand.isWritten);
    }
    if (needsBarrier) {
      recordBarrier(*commandBuffer, kOurWork, kOurWork);
      hazards = {};
      ++barrierCount;
    }
    for (size_t i = 0; i < ranges.size(); ++i)
      hazards.add(ranges[i], command.operands[i].isWritten);
    record(command, ranges);
  }
  recordBarrier(*commandBuffer, kOurWork, kAnyWorkAndHost);
  commandBuffer->end();
}

void Recording::record(const Command &command,
                       std::span<const vk::DescriptorBufferInfo> ranges) {
  switch (command.kind) {
  case Command::Kind::Launch:
    return recordLaunch(command, ranges);
  case Command::Kind::Copy:
    return commandBuffer->copyBuffer(
        ranges[0].buffer, ranges[1].buffer,
        vk::BufferCopy(ranges[0].offset, ranges[1].offset, ranges[0].range));
  case Command::Kind::Update:
    return commandBuffer->updateBuffer<uint32_t>(
        ranges[0].buffer, ranges[0].offset, command.words);
  case Command::Kind::Zero:
    return commandBuffer->fillBuffer(ranges[0].buffer, ranges[0].offset,
                                     ranges[0].range, 0);
  }
}

void Recording::recordLaunch(const Command &command,
                             std::span<const vk::DescriptorBufferInfo> ranges) {
  constexpr auto kBindPoint = vk::PipelineBindPoint::eCompute;
  const Pipeline &pipeline = *command.pipeline;
  commandBuffer->bindPipeline(kBindPoint, *pipeline.handle);
  if (!ranges.empty()) {
    // Destroying the pool frees its sets, so the set needs no owner.
    vk::DescriptorSet set =
        device.get()
            .allocateDescriptorSets({*descriptors, *pipeline.setLayout})[0]
            .release();
    std::vector<vk::WriteDescriptorSet> writes;
    for (uint32_t i = 0; i < ranges.size(); ++i)
      writes.emplace_back(set, i, 0, 1, vk::DescriptorType::eStorageBuffer,
                          nullptr, &ranges[i]);
    device.get().updateDescriptorSets(writes, nullptr);
    commandBuffer->bindDescriptorSets(kBindPoint, *pipeline.layout, 0, set,
                                      nullptr);
  }
  if (!command.words.empty())
    commandBuffer->pushConstants<uint32_t>(
        *pipeline.layout, vk::ShaderStageFlagBits::eCompute, 0, command.words);
  size_t addressCount = 0;
  for (size_t i = 0; i < pipeline.kernel.bindings.size(); ++i)
    if (pipeline.kernel.bindings[i].isAddressed)
      commandBuffer->pushConstants<vk::DeviceAddress>(
          *pipeline.layout, vk::ShaderStageFlagBits::eCompute,
          bundle::getAddressOffset(command.words.size(), addressCount++),
          device.get().getBufferAddress({ranges[i].buffer}) + ranges[i].offset);

  auto stamp = [&] {
    if (*timestamps)
      commandBuffer->writeTimestamp(PipelineStage::eBottomOfPipe, *timestamps,
                                    timestampCount++);
  };
  stamp();
  commandBuffer->dispatch(command.workgroups[0], command.workgroups[1],
                          command.workgroups[2]);
  stamp();
}

std::vector<uint64_t> Recording::getTimestamps() const {
  if (timestampCount == 0)
    return {};
  return timestamps
      .getResults<uint64_t>(0, timestampCount,
                            timestampCount * sizeof(uint64_t), sizeof(uint64_t),
                            vk::QueryResultFlagBits::e64 |
                                vk::QueryResultFlagBits::eWait)
      .second;
}
