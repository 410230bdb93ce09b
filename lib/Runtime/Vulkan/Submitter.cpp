//===- Submitter.cpp - From commands to submissions -----------------------===//

#include "Runtime/Vulkan/Submitter.h"
#include "Runtime/Vulkan/Pipeline.h"
#include "Runtime/Vulkan/Watchdog.h"

#include <algorithm>

using namespace mlir::tospirv;
using namespace mlir::tospirv::vulkan;

/// A program with dynamic sizes can have any number of outlines. This leaves 64
/// recordings besides those in flight, for calls that submit several times.
constexpr size_t kMaxKept = Queue::kMaxInFlight + 64;
/// So many idle recordings may have one outline. Calls that alternate between a
/// few arrays or sizes then record nothing, and calls whose sizes never repeat
/// do not push out the other outlines.
constexpr size_t kMaxAlike = 4;

/// Gathered commands may wait until the application next uses the device. So
/// that little time is lost by that, they are few, and each has little work.
constexpr size_t kMaxGatheredCommands = 32;
constexpr uint64_t kMaxGatheredBytes = uint64_t(256) << 10;
constexpr uint64_t kMaxGatheredFlops = uint64_t(1) << 22;

static bool isSmall(const Command &command) {
  uint64_t bytes = 0;
  for (const Operand &operand : command.operands)
    bytes += operand.size;
  return bytes <= kMaxGatheredBytes && command.flops <= kMaxGatheredFlops;
}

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
  queue.keepPromise();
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

bool Submitter::tryGather(std::span<const Command> commands,
                          std::span<const BufferOffset> storages,
                          const std::shared_ptr<const void> &owned) {
  if (commands.size() > kMaxGatheredCommands / 2 ||
      !std::ranges::all_of(commands, isSmall))
    return false;
  queue.poll();
  if (queue.hasFinished(queue.getLastTicket()))
    return false;
  if (gathered &&
      gathered->commands.size() + commands.size() > kMaxGatheredCommands)
    queue.keepPromise();
  if (!gathered) {
    gathered = std::make_shared<Gathered>();
    queue.promise([this] {
      SubmissionCounts uncounted;
      submit(gathered->commands, gathered->storages, gathered, uncounted);
      gathered = nullptr;
    });
  }

  gathered->owned.push_back(owned);
  size_t first = gathered->storages.size();
  gathered->storages.insert(gathered->storages.end(), storages.begin(),
                            storages.end());
  for (const Command &command : commands)
    for (Operand &operand : gathered->commands.emplace_back(command).operands)
      operand.storage += first;
  return true;
}
