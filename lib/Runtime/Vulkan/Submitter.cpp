//===- Submitter.cpp - From commands to submissions -----------------------===//

#include "Runtime/Vulkan/Submitter.h"
#include "Runtime/Vulkan/Pipeline.h"
#include "Runtime/Vulkan/Watchdog.h"

using namespace mlir::tospirv;
using namespace mlir::tospirv::vulkan;

/// A program with dynamic sizes can have any number of outlines. This leaves 64
/// recordings besides those in flight, for calls that submit several times.
constexpr size_t kMaxKept = Queue::kMaxInFlight + 64;
/// So many idle recordings may have one outline. Calls that alternate between a
/// few arrays or sizes then record nothing, and calls whose sizes never repeat
/// do not push out the other outlines.
constexpr size_t kMaxAlike = 4;

static std::vector<uint64_t> getOutline(std::span<const Command> commands,
                                        bool isTimed) {
  std::vector<uint64_t> key = {isTimed};
  for (const Command &command : commands)
    key.push_back(command.pipeline ? command.pipeline->id << 2
                                   : uint64_t(command.kind));
  return key;
}

static std::vector<uint64_t>
getDetails(std::span<const Command> commands,
           std::span<const BufferOffset> storages) {
  size_t size = 0;
  for (const Command &command : commands)
    size += 7 + command.words.size() + 3 * command.operands.size();
  std::vector<uint64_t> key(size);
  auto next = key.begin();
  for (const Command &command : commands) {
    *next++ = command.words.size();
    next = std::ranges::copy(command.words, next).out;
    next = std::ranges::copy(command.workgroups, next).out;
    next = std::ranges::copy(command.firstWorkgroup, next).out;
    for (const Operand &operand : command.operands) {
      const BufferOffset &storage = storages[operand.storage];
      *next++ = storage.buffer->getId();
      *next++ = storage.offset + operand.offset;
      *next++ = operand.size;
    }
  }
  return key;
}

Submitter::Submitter(Device &device)
    : device(device),
      pool(device.get(), {vk::CommandPoolCreateFlagBits::eResetCommandBuffer,
                          device.getQueueFamily()}),
      queue(device) {}

/// Returns the idle recording that is the least work to give these keys.
Submitter::Kept &Submitter::choose(const Key &outline, const Key &details) {
  auto use = [&](std::list<Kept>::iterator chosen) -> Kept & {
    kept.splice(kept.begin(), kept, chosen);
    return *chosen;
  };
  auto oldest = kept.end(), oldestAlike = kept.end();
  size_t alikeCount = 0;
  for (auto next = kept.begin(); next != kept.end(); ++next) {
    if (!queue.hasFinished(next->lastUse))
      continue;
    oldest = next;
    if (next->outline != outline)
      continue;
    if (next->details == details)
      return use(next);
    oldestAlike = next;
    ++alikeCount;
  }
  if (alikeCount >= kMaxAlike)
    return use(oldestAlike);
  if (kept.size() == kMaxKept)
    return use(oldest);
  return kept.emplace_front(Kept{{device, pool}});
}

void Submitter::submit(std::span<const Command> commands,
                       std::span<const BufferOffset> storages,
                       const std::shared_ptr<const void> &owned,
                       SubmissionCounts &counts, std::vector<uint64_t> *ticks) {
  while (!commands.empty()) {
    auto part = commands.first(countForSubmission(device, commands));
    commands = commands.subspan(part.size());
    Key outline = getOutline(part, ticks);
    Key details = getDetails(part, storages);
    queue.poll();
    Kept &chosen = choose(outline, details);
    if (chosen.outline != outline) {
      chosen.outline.clear();
      chosen.details.clear();
      chosen.recording.prepare(part, ticks);
      chosen.outline = std::move(outline);
      ++counts.outlines;
    }
    if (chosen.details != details) {
      chosen.details.clear();
      chosen.recording.record(part, storages);
      chosen.details = std::move(details);
      ++counts.recordings;
    }
    chosen.lastUse = queue.submit(chosen.recording.get(), owned);
    ++counts.commandBuffers;
    counts.barriers += chosen.recording.getBarrierCount();
    if (ticks) {
      queue.waitForAll();
      std::vector<uint64_t> times = chosen.recording.getTimestamps();
      ticks->insert(ticks->end(), times.begin(), times.end());
    }
  }
}
