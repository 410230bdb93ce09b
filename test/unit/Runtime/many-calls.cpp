//===- many-calls.cpp - Tests that calls leak nothing ---------------------===//
//
// Usage: tospirv-test-many-calls BUNDLES [CALLS]
//
// The runtime keeps plans, recordings and memory for reuse. So each test first
// fills those caches, and then expects the runtime to grow no further.
//
//===----------------------------------------------------------------------===//

#include "HeapUse.h"
#include "MockDevice.h"

#include <numeric>

constexpr size_t kCallsPerRound = 50;
/// The sizes repeat after so many rounds.
constexpr size_t kPeriod = 40;

static void testBlockingCalls(const OwnDevice &real) {
  Device device = wrap(real);
  Program program = load(device);
  auto run = [&](int32_t count) {
    for (int32_t i = 0; i < count; ++i) {
      Array a = create(device, Values(1 + i % 100, i));
      EXPECT(read(call(program, "add", {a, a})).back() == 2 * i);
    }
    return getHeapUse();
  };
  int64_t before = run(500);
  // The smallest allocation has 32 bytes.
  EXPECT(run(10'000) - before < 10'000 * 16);
}

/// Makes `kCallsPerRound` calls, each five of which have their own size. In
/// every fourth round, the last call fails.
static void runRound(const Device &device, const Program &program,
                     size_t round) {
  Array passes = create(device, {0}), result;
  size_t size = 0;
  for (size_t i = 0; i < kCallsPerRound; i += 5) {
    size = 1 + (round % kPeriod * kCallsPerRound + i) * 7 % 397;
    Array a = create(device, multiples(size));
    result = start(program, "times_seven", {a});
    result = start(program, "double_in_place", {giveUp(result)});
    expectOk(tryStart(program, "checked_increase", {a, result, passes}));
    result = start(program, "add", {a, result});
    if (i + 5 == kCallsPerRound && round % 4 == 0)
      expectOk(tryWrite(passes, {1}));
    expectOk(tryStart(program, "check", {passes}));
  }
  EXPECT(read(result) == multiples(size, 29));
  EXPECT_ERROR(round % 4 == 0 ? "first message" : "no error",
               tospirv_device_wait(device.get()));
}

static void testAsynchronousCalls(const OwnDevice &real, Pose pose,
                                  size_t calls) {
  MockDevice mock(real, pose, Pace::Lazy);
  Device device = mock.open();
  Program program = load(device);
  struct Usage {
    int64_t hostBytes = 0, deviceBytes = 0, objects = 0;
  };
  // Returns the most that was in use after any round, since pools are swept now
  // and then.
  auto run = [&](size_t rounds) {
    Usage most;
    for (size_t round = 0; round < rounds; ++round) {
      runRound(device, program, round);
      most.deviceBytes = std::max<int64_t>(
          most.deviceBytes,
          std::reduce(mock.allocatedBytes.begin(), mock.allocatedBytes.end()));
      most.objects = std::max(most.objects, mock.objects);
    }
    most.hostBytes = getHeapUse();
    return most;
  };
  run(kPeriod);
  Usage before = run(kPeriod), after = run(calls / kCallsPerRound);
  std::clog << calls << " calls have added "
            << after.hostBytes - before.hostBytes << " bytes on the host, "
            << after.deviceBytes - before.deviceBytes << " on the device, and "
            << after.objects - before.objects << " objects\n";
  // The driver's use varies a little. If one of the five functions leaked the
  // smallest allocation, that would be over 6 bytes a call.
  EXPECT(after.hostBytes - before.hostBytes < int64_t(3 * calls));
  EXPECT(after.deviceBytes <= before.deviceBytes);
  EXPECT(after.objects <= before.objects);
}

int main(int argc, char **argv) {
  EXPECT(argc == 2 || argc == 3);
  bundles = argv[1];
  OwnDevice real;
  testBlockingCalls(real);
  for (Pose pose : {Pose::Unified, Pose::Discrete})
    testAsynchronousCalls(real, pose, argc == 3 ? atoi(argv[2]) : 10'000);
}
