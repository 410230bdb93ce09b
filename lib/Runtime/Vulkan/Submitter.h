//===- Submitter.h - From commands to submissions ---------------*- C++ -*-===//
//
// The submitter cuts a list of commands into submissions (see Watchdog.h), and
// finds each a recording. Calling a function again usually gives the same
// commands, or at least the same outline, so it keeps recent recordings. In
// order of cost, a submission takes one that has its very commands, one that
// has their outline, or a new one.
//
// A submission costs the host and the device more than a small call does. So
// while the device is busy, small lists are *gathered*, and submitted as one.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_SUBMITTER_H
#define CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_SUBMITTER_H

#include "Runtime/Vulkan/Queue.h"
#include "Runtime/Vulkan/Recording.h"

#include <list>

namespace mlir::tospirv::vulkan {

/// Counts of the work that commands have caused.
struct SubmissionCounts {
  uint64_t commandBuffers = 0;
  uint64_t barriers = 0;
  /// The command buffers that had to be recorded.
  uint64_t recordings = 0;
};

class Submitter {
public:
  explicit Submitter(Device &device);

  Queue &getQueue() { return queue; }

  /// Submits `commands`, whose operands refer to `storages`, and keeps `owned`
  /// until they have finished. If it fails, some may have been submitted.
  ///
  /// With `ticks`, it times each launch, and so has to wait. It appends the
  /// device's ticks before and after each.
  void submit(std::span<const Command> commands,
              std::span<const BufferOffset> storages,
              const std::shared_ptr<const void> &owned,
              SubmissionCounts &counts, std::vector<uint64_t> *ticks = nullptr);
  /// Gathers the commands instead, if that pays, and returns whether it has.
  /// They have their ticket at once, but only `Queue::keepPromise` submits
  /// them.
  bool tryGather(std::span<const Command> commands,
                 std::span<const BufferOffset> storages,
                 const std::shared_ptr<const void> &owned);

private:
  using Key = std::vector<uint64_t>;

  struct Kept {
    Recording recording;
    /// What it is prepared for, and all else that its commands depend on.
    /// Either is empty if making it has failed.
    Key outline = {}, details = {};
    Ticket lastUse = 0;
  };

  struct Gathered {
    std::vector<Command> commands;
    std::vector<BufferOffset> storages;
    std::vector<std::shared_ptr<const void>> owned;
  };

  Kept &choose(const Key &outline, const Key &details);

  Device &device;
  vk::raii::CommandPool pool;
  /// Most recently used first. None is ever destroyed before the device is
  /// closed. That also avoids a race in recent validation layers, which can
  /// crash when a command buffer is freed just after its fence is signalled.
  std::list<Kept> kept;
  /// Null unless the queue has a promise to submit it.
  std::shared_ptr<Gathered> gathered;
  /// It comes last, so that it waits before the recordings are destroyed.
  Queue queue;
};

} // namespace mlir::tospirv::vulkan

#endif // CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_SUBMITTER_H
