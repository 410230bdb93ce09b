//===- Queue.cpp - Work that a device has yet to finish -------------------===//
//
// Each submission has a fence. One timeline semaphore could serve them all, but
// Vulkan 1.1 has none, and an application's device need not have them enabled.
//
//===----------------------------------------------------------------------===//

#include "Runtime/Vulkan/Queue.h"
#include "Support/Error.h"

using namespace mlir::tospirv;
using namespace mlir::tospirv::vulkan;

Queue::~Queue() { drain(getLastTicket()); }

void Queue::checkNotLost() const {
  if (isLost)
    fail("the device was lost; open it again");
}

void Queue::keepPromise() {
  std::function<void()> fulfill = std::exchange(promised, nullptr);
  if (!fulfill)
    return;
  try {
    fulfill();
  } catch (...) {
    promised = std::move(fulfill);
    throw;
  }
}

Ticket Queue::submit(const vk::SubmitInfo &info,
                     std::shared_ptr<const void> owned) {
  checkNotLost();
  keepPromise();
  if (inFlight.size() == kMaxInFlight)
    wait(finished + 1);
  // Nothing may fail between submitting work and noting that it is in flight,
  // or when it is retired. So all that allocates comes first.
  spareFences.reserve(kMaxInFlight);
  if (spareFences.empty())
    spareFences.push_back(device.get().createFence({}));
  device.get().resetFences(*spareFences.back());
  Submission &submission = inFlight.emplace_back();
  try {
    device.getQueue().submit(info, *spareFences.back());
  } catch (const vk::DeviceLostError &) {
    // Vulkan counts the work as in flight all the same, until a wait says not.
    isLost = true;
  } catch (...) {
    inFlight.pop_back();
    throw;
  }
  submission = {std::move(spareFences.back()), std::move(owned)};
  spareFences.pop_back();
  checkNotLost();
  return getLastTicket();
}

Ticket Queue::submit(vk::CommandBuffer commands,
                     std::shared_ptr<const void> owned) {
  return submit(vk::SubmitInfo().setCommandBuffers(commands), std::move(owned));
}

// A semaphore orders all that comes later, or earlier, on the queue, and not
// only its own submission. So these two need no commands.
void Queue::submitWait(const Semaphore &semaphore) {
  uint64_t value = semaphore.value.value_or(0);
  auto values = vk::TimelineSemaphoreSubmitInfo().setWaitSemaphoreValues(value);
  vk::PipelineStageFlags stages = vk::PipelineStageFlagBits::eAllCommands;
  submit(vk::SubmitInfo(semaphore.handle, stages)
             .setPNext(semaphore.value ? &values : nullptr),
         nullptr);
}

void Queue::submitSignal(const Semaphore &semaphore) {
  uint64_t value = semaphore.value.value_or(0);
  auto values =
      vk::TimelineSemaphoreSubmitInfo().setSignalSemaphoreValues(value);
  submit(vk::SubmitInfo()
             .setSignalSemaphores(semaphore.handle)
             .setPNext(semaphore.value ? &values : nullptr),
         nullptr);
}

/// Releases what the oldest submission owns, if it finishes within `timeout`
/// nanoseconds. When a wait finds the device lost, Vulkan counts that work as
/// no longer using its objects.
vk::Result Queue::retireOldest(uint64_t timeout) noexcept {
  auto fence = VkFence(*inFlight.front().fence);
  auto result = vk::Result(device.get().getDispatcher()->vkWaitForFences(
      VkDevice(*device.get()), 1, &fence, VK_TRUE, timeout));
  if (result == vk::Result::eErrorDeviceLost)
    isLost = true;
  else if (result != vk::Result::eSuccess)
    return result;
  spareFences.push_back(std::move(inFlight.front().fence));
  inFlight.pop_front();
  ++finished;
  return vk::Result::eSuccess;
}

void Queue::poll() {
  while (!inFlight.empty() && retireOldest(0) == vk::Result::eSuccess) {
  }
  checkNotLost();
  if (inFlight.empty())
    keepPromise();
}

void Queue::wait(Ticket ticket) {
  if (!hasFinished(ticket))
    keepPromise();
  while (!inFlight.empty() && !hasFinished(ticket))
    if (vk::Result result = retireOldest(UINT64_MAX);
        result != vk::Result::eSuccess && result != vk::Result::eTimeout)
      fail("cannot wait for the device: ", vk::to_string(result));
  checkNotLost();
}

void Queue::drain(Ticket ticket) noexcept {
  // A wait can fail for want of memory. The work may then still be running, so
  // there is nothing to do but try again.
  constexpr int kMaxFailures = 100;
  ticket = std::min(ticket, finished + inFlight.size());
  for (int failures = 0; !hasFinished(ticket) && failures < kMaxFailures;)
    failures += retireOldest(UINT64_MAX) != vk::Result::eSuccess;
}
