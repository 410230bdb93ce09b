//===- MockDevice.h - A device that poses as another ------------*- C++ -*-===//
//
// The runtime finds every Vulkan function through the `vkGetInstanceProcAddr`
// that `tospirv_device_wrap` is given. So a test can stand between it and a
// real device. The mock reports the memory of another kind of device, counts
// calls, and makes them fail. Kernels still run on the real device.
//
// Whether work on a real device is still in flight is a matter of timing. So
// the mock can be *lazy*: it then keeps each submission back until the host
// waits for it, which is the latest that Vulkan allows. If the runtime reads,
// overwrites or destroys anything too early, that shows in every run.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_TEST_UNIT_RUNTIME_MOCKDEVICE_H
#define CONVERTTOSPIRV_TEST_UNIT_RUNTIME_MOCKDEVICE_H

#include "OwnVulkan.h"

#include <array>

enum class Pose : uint8_t {
  /// An integrated GPU with one heap of 128 MiB, which the host can cache.
  Unified,
  /// The same, but the host cannot cache it.
  Uncached,
  /// A graphics card, with the three heaps below.
  Discrete,
};
inline constexpr std::array kPoses = {Pose::Unified, Pose::Uncached,
                                      Pose::Discrete};

/// A card's 64 MiB that the host cannot map, 128 MiB of the host's, and the
/// card's 16 MiB that the host can map through the bus. The heap of an
/// integrated GPU is `kDeviceHeap`.
enum HeapIndex : uint8_t { kDeviceHeap, kHostHeap, kBarHeap };

enum class Pace : bool { Real, Lazy };

/// Only one may exist at a time.
class MockDevice {
public:
  MockDevice(const OwnDevice &real, Pose pose, Pace pace);
  MockDevice(const MockDevice &) = delete;
  /// Expects that the runtime has destroyed all that it has created.
  ~MockDevice();

  /// Returns what to give to `tospirv_device_wrap`.
  tospirv_vulkan_device describe() const;
  Device open() const { return wrap(describe()); }

  /// Returns how often the runtime has called `function`.
  uint64_t count(std::string_view function) const;
  /// Has `times` calls of `function` return `result`, after `skipped` more have
  /// gone through. A lost device stays lost, and runs nothing more.
  void fail(std::string_view function, VkResult result, uint64_t skipped,
            uint64_t times);
  /// Stops that, and returns whether any call has failed.
  bool recover();

  /// Has a lazy device run its oldest submissions, up to `count`.
  void advance(size_t count);
  /// Returns the submissions that a lazy device has yet to run.
  size_t getBacklog() const;

  const OwnDevice &real;
  const Pose pose;
  const Pace pace;

  /// If false, a wait ends the test, where it might otherwise hang.
  bool mayWait = true;
  /// The bytes of each heap that other processes leave to the runtime.
  std::array<uint64_t, 3> allowedBytes = {UINT64_MAX, UINT64_MAX, UINT64_MAX};

  /// The bytes of each heap that the runtime has.
  std::array<uint64_t, 3> allocatedBytes = {};
  /// The Vulkan objects that the runtime has.
  int64_t objects = 0;
  /// How often the host has blocked on a fence.
  uint64_t waits = 0;
  /// The most submissions that a lazy device has had yet to run.
  size_t largestBacklog = 0;
  /// The most workgroups in one command buffer.
  uint64_t mostWorkgroups = 0;

private:
  struct Driver;
  std::unique_ptr<Driver> driver;
};

/// Runs each of `tests` on a new mock in each pose.
void runInEachPose(const OwnDevice &real, Pace pace,
                   std::initializer_list<void (*)(MockDevice &)> tests);

#endif // CONVERTTOSPIRV_TEST_UNIT_RUNTIME_MOCKDEVICE_H
