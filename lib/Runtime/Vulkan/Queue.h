//===- Queue.h - Work that a device has yet to finish -----------*- C++ -*-===//
//
// A submission returns at once, and the device works on it later. Until it has
// finished, it is *in flight*, and nothing that it uses may be destroyed. So
// each submission owns what it uses, and the rest of the runtime may drop its
// references at any time.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_QUEUE_H
#define CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_QUEUE_H

#include "Runtime/Vulkan/Device.h"

#include <deque>
#include <functional>

namespace mlir::tospirv::vulkan {

/// The number of a submission, counted from 1. They finish in this order, and 0
/// has always finished.
using Ticket = uint64_t;

/// An application's semaphore.
struct Semaphore {
  vk::Semaphore handle;
  /// A timeline semaphore has one, and a binary semaphore has none.
  std::optional<uint64_t> value;
};

/// Once the device is lost, each method that submits or waits fails.
class Queue {
public:
  /// With this many in flight, the next submission waits for the oldest. That
  /// bounds the memory of an application that never waits.
  static constexpr size_t kMaxInFlight = 64;

  explicit Queue(Device &device) : device(device) {}
  Queue(const Queue &) = delete;
  Queue &operator=(const Queue &) = delete;
  /// Waits for the work in flight, and drops any that is only promised.
  ~Queue();

  /// Submits `commands`, and keeps `owned` until they have finished.
  Ticket submit(vk::CommandBuffer commands, std::shared_ptr<const void> owned);
  /// Has all later submissions wait for `semaphore`.
  void submitWait(const Semaphore &semaphore);
  /// Signals `semaphore` when all earlier submissions have finished.
  void submitSignal(const Semaphore &semaphore);

  /// Reserves the next ticket for the one submission that `fulfill` makes. The
  /// promise is kept before any other submission, when the host is about to
  /// wait, or when a poll finds the device idle. If that fails, it still
  /// stands.
  void promise(std::function<void()> fulfill) { promised = std::move(fulfill); }
  void keepPromise();

  Ticket getLastTicket() const {
    return finished + inFlight.size() + (promised ? 1 : 0);
  }
  /// Whether `ticket` had finished at the last `poll` or `wait`.
  bool hasFinished(Ticket ticket) const { return ticket <= finished; }
  /// Asks the device how far it has come, and does not wait.
  void poll();
  void wait(Ticket ticket);
  void waitForAll() { wait(getLastTicket()); }
  /// Returns once the device has no more use for what `ticket` owns, even if it
  /// is lost.
  void drain(Ticket ticket) noexcept;

private:
  struct Submission {
    vk::raii::Fence fence = nullptr;
    std::shared_ptr<const void> owned;
  };

  Ticket submit(const vk::SubmitInfo &info, std::shared_ptr<const void> owned);
  vk::Result retireOldest(uint64_t timeout) noexcept;
  void checkNotLost() const;

  Device &device;
  std::deque<Submission> inFlight;
  std::function<void()> promised;
  /// The fences of finished submissions. They are still signalled.
  std::vector<vk::raii::Fence> spareFences;
  Ticket finished = 0;
  bool isLost = false;
};

} // namespace mlir::tospirv::vulkan

#endif // CONVERTTOSPIRV_LIB_RUNTIME_VULKAN_QUEUE_H
