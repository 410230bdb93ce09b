//===- Watchdog.cpp - Bounds on the work of a submission ------------------===//

#include "Runtime/Vulkan/Watchdog.h"
#include "Runtime/Vulkan/Pipeline.h"

#include <algorithm>

using namespace mlir::tospirv;
using namespace mlir::tospirv::vulkan;

/// A fast GPU needs about half a millisecond just to read this much, which
/// hides the cost of a submission. A phone's needs about a tenth of a second.
constexpr uint64_t kMaxBytes = uint64_t(512) << 20;
/// With fewer workgroups than this, a GPU runs many of them at once, and so a
/// smaller piece would hardly take less time.
constexpr uint64_t kMinPieceWorkgroups = 256;
/// A bundle may claim any number of operations, and each piece takes memory.
constexpr uint64_t kMaxPieces = 1024;
/// A kernel with a loop may take any time. If its operations are not known, it
/// counts as the limit on them divided by this, and so never as small.
constexpr uint64_t kUnknownWorkDivisor = 64;

/// Either limit is about half a second's work for a slow device of its kind: a
/// discrete GPU that reaches 500 GFLOP/s, or a phone's that reaches 70.
static uint64_t getMaxFlops(const Device &device) {
  return uint64_t(1) << (device.isDiscrete() ? 38 : 35);
}

static uint64_t countWorkgroups(const Command &launch) {
  return uint64_t(launch.workgroups[0]) * launch.workgroups[1] *
         launch.workgroups[2];
}

/// Appends pieces of `launch` that have at most `limit` workgroups each. It is
/// cut across `axis`, and across the axes before that if it must be.
static void appendPieces(const Command &launch, size_t axis, uint64_t limit,
                         std::vector<Command> &commands) {
  uint32_t extent = launch.workgroups[axis];
  uint64_t layer = countWorkgroups(launch) / extent;
  uint64_t step = std::max<uint64_t>(limit / layer, 1);
  for (uint64_t first = 0; first < extent; first += step) {
    Command piece = launch;
    piece.firstWorkgroup[axis] = first;
    piece.workgroups[axis] = std::min(step, extent - first);
    piece.flops = launch.flops / extent * piece.workgroups[axis];
    if (layer > limit)
      appendPieces(piece, axis - 1, limit, commands);
    else
      commands.push_back(std::move(piece));
  }
}

void vulkan::appendLaunch(const Device &device, Command launch,
                          std::vector<Command> &commands) {
  if (launch.flops == 0 && launch.pipeline->hasLoop)
    launch.flops = getMaxFlops(device) / kUnknownWorkDivisor;
  if (launch.flops <= getMaxFlops(device) ||
      !(launch.pipeline->createFlags &
        vk::PipelineCreateFlagBits::eDispatchBase)) {
    commands.push_back(std::move(launch));
    return;
  }
  uint64_t pieces =
      std::min((launch.flops - 1) / getMaxFlops(device) + 1, kMaxPieces);
  uint64_t limit =
      std::max((countWorkgroups(launch) - 1) / pieces + 1, kMinPieceWorkgroups);
  appendPieces(launch, launch.workgroups.size() - 1, limit, commands);
}

size_t vulkan::countForSubmission(const Device &device,
                                  std::span<const Command> commands) {
  // A command that is over a limit by itself takes along the small ones that
  // precede it, which would not be worth a submission.
  uint64_t bytes = 0, flops = 0, maxFlops = getMaxFlops(device);
  size_t count = 0;
  while (count < commands.size() && bytes < kMaxBytes && flops < maxFlops / 2) {
    const Command &command = commands[count++];
    flops += std::min(command.flops, maxFlops);
    for (const Operand &operand : command.operands)
      bytes += operand.size;
  }
  return count;
}
