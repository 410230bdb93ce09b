//===- Recording.cpp - A batch as a Vulkan command buffer -----------------===//

#include "Runtime/Vulkan/Recording.h"
#include "Runtime/Vulkan/Pipeline.h"

#include <algorithm>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

using Stage = vk::PipelineStageFlagBits;
using AccessFlag = vk::AccessFlagBits;

namespace {

/// Which work a barrier waits for, or holds back.
struct Scope {
  vk::PipelineStageFlags stages;
  vk::AccessFlags accesses;
};

/// The accesses since the last barrier. They are ranges of buffers, so that two
/// arrays which share memory conflict as well.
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

constexpr Scope kOurWork = {Stage::eComputeShader | Stage::eTransfer,
                            AccessFlag::eShaderRead | AccessFlag::eShaderWrite |
                                AccessFlag::eTransferRead |
                                AccessFlag::eTransferWrite};
constexpr Scope kAnyWork = {Stage::eAllCommands,
                            AccessFlag::eMemoryRead | AccessFlag::eMemoryWrite};
constexpr Scope kAnyWorkAndHost = {kAnyWork.stages | Stage::eHost,
                                   kAnyWork.accesses | AccessFlag::eHostRead};

static void recordBarrier(const vk::raii::CommandBuffer &commands, Scope before,
                          Scope after) {
  commands.pipelineBarrier(before.stages, after.stages, {},
                           vk::MemoryBarrier(before.accesses, after.accesses),
                           nullptr, nullptr);
}

Recording::Recording(Device &device, const Batch &batch, bool isTimed)
    : device(device), commands(device.takeCommandBuffer()) {
  uint32_t launchCount = 0;
  uint32_t bindingCount = 0;
  for (const Command &command : batch.commands) {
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

  commands->begin({});
  if (isTimed && launchCount != 0) {
    timestamps = device.get().createQueryPool(
        {{}, vk::QueryType::eTimestamp, 2 * launchCount});
    commands->resetQueryPool(*timestamps, 0, 2 * launchCount);
  }
  // The outer barriers order this against other work on the queue, which may
  // be the application's.
  recordBarrier(*commands, kAnyWork, kOurWork);
  Hazards hazards;
  for (const Command &command : batch.commands) {
    std::vector<vk::DescriptorBufferInfo> ranges;
    bool needsBarrier = isTimed;
    for (const Operand &operand : command.operands) {
      const Storage &storage = *batch.storages[operand.storage];
      ranges.emplace_back(storage.buffer->get(),
                          storage.offset + operand.offset, operand.size);
      needsBarrier |= hazards.conflicts(ranges.back(), operand.isWritten);
    }
    if (needsBarrier) {
      recordBarrier(*commands, kOurWork, kOurWork);
      hazards = {};
      ++barrierCount;
    }
    for (size_t i = 0; i < ranges.size(); ++i)
      hazards.add(ranges[i], command.operands[i].isWritten);
    record(command, ranges);
  }
  recordBarrier(*commands, kOurWork, kAnyWorkAndHost);
  commands->end();
}

void Recording::record(const Command &command,
                       std::span<const vk::DescriptorBufferInfo> ranges) {
  switch (command.kind) {
  case Command::Kind::Launch:
    return recordLaunch(command, ranges);
  case Command::Kind::Copy:
    return commands->copyBuffer(
        ranges[0].buffer, ranges[1].buffer,
        vk::BufferCopy(ranges[0].offset, ranges[1].offset, ranges[0].range));
  case Command::Kind::Update:
    return commands->updateBuffer<uint32_t>(ranges[0].buffer, ranges[0].offset,
                                            command.words);
  case Command::Kind::Zero:
    return commands->fillBuffer(ranges[0].buffer, ranges[0].offset,
                                ranges[0].range, 0);
  }
}

void Recording::recordLaunch(const Command &command,
                             std::span<const vk::DescriptorBufferInfo> ranges) {
  constexpr auto kBindPoint = vk::PipelineBindPoint::eCompute;
  const Pipeline &pipeline = *command.pipeline;
  commands->bindPipeline(kBindPoint, *pipeline.handle);
  if (!ranges.empty()) {
    // The pool frees its sets.
    vk::DescriptorSet set =
        device.get()
            .allocateDescriptorSets({*descriptors, *pipeline.setLayout})[0]
            .release();
    std::vector<vk::WriteDescriptorSet> writes;
    for (uint32_t i = 0; i < ranges.size(); ++i)
      writes.emplace_back(set, i, 0, 1, vk::DescriptorType::eStorageBuffer,
                          nullptr, &ranges[i]);
    device.get().updateDescriptorSets(writes, nullptr);
    commands->bindDescriptorSets(kBindPoint, *pipeline.layout, 0, set, nullptr);
  }
  if (!command.words.empty())
    commands->pushConstants<uint32_t>(
        *pipeline.layout, vk::ShaderStageFlagBits::eCompute, 0, command.words);

  auto stamp = [&] {
    if (*timestamps)
      commands->writeTimestamp(Stage::eBottomOfPipe, *timestamps,
                               timestampCount++);
  };
  stamp();
  commands->dispatch(command.workgroups[0], command.workgroups[1],
                     command.workgroups[2]);
  stamp();
}

std::vector<double> Recording::getLaunchTimes() const {
  if (timestampCount == 0)
    return {};
  std::vector<uint64_t> ticks =
      timestamps
          .getResults<uint64_t>(
              0, timestampCount, timestampCount * sizeof(uint64_t),
              sizeof(uint64_t),
              vk::QueryResultFlagBits::e64 | vk::QueryResultFlagBits::eWait)
          .second;
  uint64_t mask = device.getTimestampMask();
  double tick = device.getPhysical().properties.limits.timestampPeriod / 1e6;
  std::vector<double> times;
  for (size_t i = 0; i < ticks.size(); i += 2)
    times.push_back(double((ticks[i + 1] - ticks[i]) & mask) * tick);
  return times;
}
