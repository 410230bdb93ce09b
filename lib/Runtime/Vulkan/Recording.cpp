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

  void clear() {
    reads.clear();
    writes.clear();
  }

private:
  std::vector<vk::DescriptorBufferInfo> reads;
  std::vector<vk::DescriptorBufferInfo> writes;
};

} // namespace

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

static void recordTransfer(const vk::raii::CommandBuffer &commands,
                           const Command &command,
                           std::span<const vk::DescriptorBufferInfo> ranges) {
  const vk::DescriptorBufferInfo &first = ranges[0];
  if (command.kind == Command::Kind::Copy)
    commands.copyBuffer(
        first.buffer, ranges[1].buffer,
        vk::BufferCopy(first.offset, ranges[1].offset, first.range));
  else if (command.kind == Command::Kind::Update)
    commands.updateBuffer<uint32_t>(first.buffer, first.offset, command.words);
  else
    commands.fillBuffer(first.buffer, first.offset, first.range, 0);
}

Recording::Recording(Device &device, const vk::raii::CommandPool &pool)
    : device(device),
      commandBuffer(std::move(device.get().allocateCommandBuffers(
          {*pool, vk::CommandBufferLevel::ePrimary, 1})[0])) {}

void Recording::prepare(std::span<const Command> commands, bool timed) {
  isTimed = timed;
  launches.clear();
  std::vector<vk::DescriptorSetLayout> layouts;
  uint32_t bindingCount = 0;
  for (const Command &command : commands) {
    if (command.kind != Command::Kind::Launch)
      continue;
    launches.emplace_back().descriptors.resize(command.operands.size());
    if (!command.operands.empty())
      layouts.push_back(*command.pipeline->setLayout);
    bindingCount += command.operands.size();
  }

  descriptorPool = nullptr;
  if (!layouts.empty()) {
    vk::DescriptorPoolSize size(vk::DescriptorType::eStorageBuffer,
                                bindingCount);
    descriptorPool =
        device.get().createDescriptorPool({{}, uint32_t(layouts.size()), size});
    auto sets = device.get().allocateDescriptorSets({*descriptorPool, layouts});
    auto next = sets.begin();
    for (Launch &launch : launches)
      if (!launch.descriptors.empty())
        launch.set = next++->release();
  }
  timestamps = nullptr;
  if (isTimed && !launches.empty())
    timestamps = device.get().createQueryPool(
        {{}, vk::QueryType::eTimestamp, uint32_t(2 * launches.size())});
}

void Recording::record(std::span<const Command> commands,
                       std::span<const BufferOffset> storages) {
  commandBuffer.reset();
  commandBuffer.begin({});
  if (*timestamps)
    commandBuffer.resetQueryPool(*timestamps, 0, 2 * launches.size());
  // The first and last barriers order these commands against other work on the
  // queue: our other submissions, and the application's.
  recordBarrier(commandBuffer, kAnyWork, kOurWork);
  barrierCount = 0;
  Hazards hazards;
  std::vector<vk::DescriptorBufferInfo> ranges;
  uint32_t launchCount = 0;
  for (const Command &command : commands) {
    ranges.clear();
    bool needsBarrier = isTimed;
    for (const Operand &operand : command.operands) {
      const BufferOffset &storage = storages[operand.storage];
      ranges.emplace_back(storage.buffer->get(),
                          storage.offset + operand.offset, operand.size);
      needsBarrier |= hazards.conflicts(ranges.back(), operand.isWritten);
    }
    if (needsBarrier) {
      recordBarrier(commandBuffer, kOurWork, kOurWork);
      hazards.clear();
      ++barrierCount;
    }
    for (size_t i = 0; i < ranges.size(); ++i)
      hazards.add(ranges[i], command.operands[i].isWritten);
    if (command.kind != Command::Kind::Launch) {
      recordTransfer(commandBuffer, command, ranges);
      continue;
    }
    updateDescriptors(launches[launchCount], command, storages, ranges);
    recordLaunch(launchCount++, command, storages);
  }
  recordBarrier(commandBuffer, kOurWork, kAnyWorkAndHost);
  commandBuffer.end();
}

/// `ranges` are those of the command's operands.
void Recording::updateDescriptors(
    Launch &launch, const Command &command,
    std::span<const BufferOffset> storages,
    std::span<const vk::DescriptorBufferInfo> ranges) {
  for (uint32_t i = 0; i < ranges.size(); ++i) {
    Descriptor wanted{storages[command.operands[i].storage].buffer->getId(),
                      ranges[i].offset, ranges[i].range};
    if (std::exchange(launch.descriptors[i], wanted) != wanted)
      device.get().updateDescriptorSets(
          vk::WriteDescriptorSet(launch.set, i, 0, 1,
                                 vk::DescriptorType::eStorageBuffer, nullptr,
                                 &ranges[i]),
          nullptr);
  }
}

/// `number` counts the launches before this one.
void Recording::recordLaunch(uint32_t number, const Command &command,
                             std::span<const BufferOffset> storages) {
  constexpr auto kBindPoint = vk::PipelineBindPoint::eCompute;
  constexpr auto kStage = vk::ShaderStageFlagBits::eCompute;
  const Pipeline &pipeline = *command.pipeline;
  commandBuffer.bindPipeline(kBindPoint, *pipeline.handle);
  if (vk::DescriptorSet set = launches[number].set)
    commandBuffer.bindDescriptorSets(kBindPoint, *pipeline.layout, 0, set,
                                     nullptr);
  if (!command.words.empty())
    commandBuffer.pushConstants<uint32_t>(*pipeline.layout, kStage, 0,
                                          command.words);
  size_t addressCount = 0;
  for (size_t i = 0; i < pipeline.kernel.bindings.size(); ++i) {
    if (!pipeline.kernel.bindings[i].isAddressed)
      continue;
    const Operand &operand = command.operands[i];
    const BufferOffset &storage = storages[operand.storage];
    commandBuffer.pushConstants<vk::DeviceAddress>(
        *pipeline.layout, kStage,
        bundle::getAddressOffset(command.words.size(), addressCount++),
        storage.buffer->getAddress() + storage.offset + operand.offset);
  }

  auto stamp = [&](uint32_t query) {
    if (*timestamps)
      commandBuffer.writeTimestamp(PipelineStage::eBottomOfPipe, *timestamps,
                                   query);
  };
  auto [x, y, z] = command.workgroups;
  auto [firstX, firstY, firstZ] = command.firstWorkgroup;
  stamp(2 * number);
  if (firstX == 0 && firstY == 0 && firstZ == 0)
    commandBuffer.dispatch(x, y, z);
  else
    commandBuffer.dispatchBase(firstX, firstY, firstZ, x, y, z);
  stamp(2 * number + 1);
}

std::vector<uint64_t> Recording::getTimestamps() const {
  if (!*timestamps)
    return {};
  uint32_t count = 2 * launches.size();
  return timestamps
      .getResults<uint64_t>(
          0, count, count * sizeof(uint64_t), sizeof(uint64_t),
          vk::QueryResultFlagBits::e64 | vk::QueryResultFlagBits::eWait)
      .second;
}
