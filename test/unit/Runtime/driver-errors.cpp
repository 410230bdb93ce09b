//===- driver-errors.cpp - Tests of Vulkan functions that fail ------------===//
//
// Usage: tospirv-test-driver-errors BUNDLES [--all]
//
// One scenario is run again and again on a lazy device, so with work in flight.
// In the first run the first call of some Vulkan function fails, in the next
// run the second, and so on until none is left. `--all` adds more poses and
// functions.
//
//===----------------------------------------------------------------------===//

#include "MockDevice.h"

#include <functional>

namespace {

struct Fault {
  const char *function;
  VkResult result;
  /// How many calls in a row fail, unless the application gets an error first.
  /// The runtime can get over a few failures by itself.
  uint64_t times = 1;
};

class Scenario {
public:
  explicit Scenario(MockDevice &mock) : mock(mock) {}

  void run();

private:
  using Operation = std::function<tospirv_error *()>;

  std::string attempt(const Operation &operation);
  void perform(const Operation &operation, Where where = Where::current());
  Array create(const Values &values);
  Array start(const char *name, const std::vector<Array> &arguments);
  void expectValues(const Array &array, const Values &expected,
                    Where where = Where::current());
  void failInKernel(const Array &a);
  void expectLost();

  MockDevice &mock;
  Device device;
  Program program;
  /// They are destroyed with the device, whatever state that is in.
  std::vector<Array> kept;
};

/// Ends the scenario.
struct Lost {};

} // namespace

constexpr std::string_view kLost = "the device was lost; open it again";

/// Returns the message of `operation`. If that is the driver's fault, the
/// driver recovers, and the operation is done again.
std::string Scenario::attempt(const Operation &operation) {
  std::string message = takeMessage(operation());
  if (message.ends_with(kLost)) {
    expectLost();
    throw Lost();
  }
  if (message.find("ErrorOutOf") == std::string::npos &&
      !message.ends_with("it is out of memory"))
    return message;
  EXPECT(mock.recover());
  return takeMessage(operation());
}

void Scenario::perform(const Operation &operation, Where where) {
  expectText(attempt(operation), "no error", int(where.line()));
}

Array Scenario::create(const Values &values) {
  perform([&] { return tryCreate(device, values, &kept.emplace_back()); });
  return kept.back();
}

Array Scenario::start(const char *name, const std::vector<Array> &arguments) {
  Array result;
  perform([&] { return tryStart(program, name, arguments, &result); });
  return result;
}

void Scenario::expectValues(const Array &array, const Values &expected,
                            Where where) {
  Values found;
  perform([&] { return tryRead(array, &found); }, where);
  expect(found == expected, "the values are wrong", int(where.line()));
}

/// The driver's error must not hide the kernel's.
void Scenario::failInKernel(const Array &a) {
  Array flag = create({2}), result;
  std::string message = attempt(
      [&] { return tryStart(program, "checked_add", {a, a, flag}, &result); });
  if (result)
    message = attempt([&] { return tryRead(result); });
  expectText(message, "second message", __LINE__);
}

void Scenario::expectLost() {
  auto isLost = [](tospirv_error *error) {
    return takeMessage(error).ends_with(kLost);
  };
  Array result;
  EXPECT(isLost(tospirv_device_wait(device.get())));
  EXPECT(!program || isLost(tryStart(program, "count", {}, &result)));
  for (const Array &array : kept) {
    bool ready = false;
    EXPECT(!array || (isLost(tryRead(array)) &&
                      isLost(tospirv_array_is_ready(array.get(), &ready))));
  }
}

void Scenario::run() {
  perform([&] {
    tospirv_vulkan_device vulkan = mock.describe();
    tospirv_device *opened = nullptr;
    tospirv_error *error = tospirv_device_wrap(&vulkan, &opened);
    device = {opened, tospirv_device_destroy};
    return error;
  });
  perform([&] { return tryLoad(device, "/plain", &program); });
  Array passes = create({0}), a = create(multiples(100));
  Array large = create(multiples(22'000));
  Array sum = start("checked_add", {large, large, passes});
  Array seven = start("times_seven", {a});
  perform([&] { return tryWrite(a, multiples(100, 10)); });
  Array mixed = start("checked_add", {seven, a, passes});
  // After an error, a mutable argument may be partly updated.
  perform([&] {
    tospirv_error *error = tryWrite(seven, multiples(100, 3));
    return error ? error
                 : tryStart(program, "checked_increase", {seven, sum, passes});
  });
  Array first = start("peek", {start("first_times_three", {mixed})});
  // This takes two staging buffers.
  static const Values weights = multiples(4 * kPerMiB + 1);
  Array last = start("add", {first, create(weights)});
  failInKernel(a);

  expectValues(start("add", {last, last}), {2 * (3 * 17 + 1)});
  expectValues(mixed, multiples(100, 17));
  expectValues(seven, multiples(100, 5));
  expectValues(sum, multiples(22'000, 2));
  perform([&] { return tospirv_device_wait(device.get()); });
  // These are in flight when all is destroyed.
  start("add", {large, sum});
  start("add", {a, a});
}

static void failEachCall(const OwnDevice &real, Pose pose, const Fault &fault) {
  std::clog << fault.function << ":";
  for (uint64_t skipped = 0;; ++skipped) {
    std::clog << " " << skipped;
    MockDevice mock(real, pose, Pace::Lazy);
    mock.fail(fault.function, fault.result, skipped, fault.times);
    try {
      Scenario(mock).run();
    } catch (const Lost &) {
      EXPECT(fault.result == VK_ERROR_DEVICE_LOST);
    }
    if (!mock.recover()) {
      EXPECT(skipped != 0);
      std::clog << "\n";
      return;
    }
  }
}

int main(int argc, char **argv) {
  EXPECT(argc == 2 || (argc == 3 && std::string_view(argv[2]) == "--all"));
  bundles = argv[1];
  constexpr VkResult kFull = VK_ERROR_OUT_OF_DEVICE_MEMORY;
  constexpr VkResult kHostFull = VK_ERROR_OUT_OF_HOST_MEMORY;
  std::vector<Fault> faults = {{"vkAllocateMemory", kFull, UINT64_MAX},
                               {"vkQueueSubmit", kFull, UINT64_MAX},
                               {"vkEndCommandBuffer", kFull},
                               {"vkCreateDescriptorPool", kHostFull},
                               {"vkCreateFence", kHostFull},
                               {"vkQueueSubmit", VK_ERROR_DEVICE_LOST},
                               {"vkWaitForFences", VK_ERROR_DEVICE_LOST}};
  std::vector<Pose> poses = {Pose::Discrete};
  if (argc == 3) {
    poses.assign(kPoses.begin(), kPoses.end());
    for (const char *function :
         {"vkAllocateMemory", "vkQueueSubmit", "vkWaitForFences",
          "vkCreateBuffer", "vkBindBufferMemory", "vkMapMemory",
          "vkAllocateCommandBuffers", "vkAllocateDescriptorSets",
          "vkBeginCommandBuffer", "vkResetFences", "vkCreateComputePipelines"})
      faults.push_back({function, kHostFull});
    faults.push_back({"vkEndCommandBuffer", kFull, UINT64_MAX});
    faults.push_back({"vkWaitForFences", kHostFull, 4});
  }
  OwnDevice real;
  for (Pose pose : poses)
    for (const Fault &fault : faults)
      failEachCall(real, pose, fault);
}
