//===- asynchronous-calls.cpp - Tests of calls that return at once --------===//
//
// What they wait for, their order, where their errors arrive, and semaphores.
//
//===----------------------------------------------------------------------===//

#include "MockDevice.h"

constexpr const char *kFirstFailed =
    "an asynchronous call of 'checked_add' has failed: first message";
/// Only a guard against hanging.
constexpr uint64_t kPatientSeconds = 60;

namespace {

/// A program, and the flags with which its kernels pass or fail.
struct Session {
  explicit Session(MockDevice &mock) : device(mock.open()) {}

  tospirv_error *wait() const { return tospirv_device_wait(device.get()); }

  Device device;
  Program program = load(device);
  Array passes = create(device, {0});
  Array failsFirst = create(device, {1}), failsSecond = create(device, {2});
};

/// Keeps the device from starting later work, until it is released. The runtime
/// may not wait meanwhile.
class Hold {
public:
  Hold(MockDevice &mock, const Device &device)
      : mock(mock), semaphore(mock.real, VK_SEMAPHORE_TYPE_TIMELINE) {
    mock.mayWait = false;
    expectOk(tospirv_device_queue_wait(device.get(), semaphore.handle, &kOpen));
  }

  void release() {
    semaphore.signal(kOpen);
    mock.mayWait = true;
  }

private:
  static constexpr uint64_t kOpen = 1;

  MockDevice &mock;
  OwnSemaphore semaphore;
};

} // namespace

//===----------------------------------------------------------------------===//
// With the queue held by a semaphore
//===----------------------------------------------------------------------===//

/// Small calls may share a submission, and large ones have their own.
static void testCallsAndWritesKeepTheirOrder(MockDevice &mock) {
  Session s(mock);
  for (size_t size : {3, 70'000}) {
    Array a = create(s.device, multiples(size));
    Array untouched = create(s.device, multiples(size, 9));
    Hold hold(mock, s.device);
    Array twice = start(s.program, "add", {a, a});
    Array fourteen = start(s.program, "times_seven", {twice});
    expectOk(tryWrite(a, multiples(size, 100)));
    expectOk(tryStart(s.program, "checked_increase", {a, fourteen, s.passes}));
    expectOk(tryWrite(twice, multiples(size, 1000)));
    Array sum = start(s.program, "add", {a, twice});
    Array late = create(s.device, multiples(size, 5));
    Array total = start(s.program, "add", {sum, late});
    for (const Array &array : {a, twice, fourteen, sum, total})
      EXPECT(!isReady(array));
    EXPECT(isReady(untouched) && tospirv_array_size(total.get()) == 4 * size);

    hold.release();
    // No wait is needed for the work to get done.
    while (!isReady(total)) {
    }
    EXPECT(read(total) == multiples(size, 1119));
    EXPECT(read(fourteen) == multiples(size, 14));
    EXPECT(read(a) == multiples(size, 114));
    EXPECT(read(twice) == multiples(size, 1000));
  }
}

static void testWritesOf12MiBReturnAtOnce(MockDevice &mock) {
  Session s(mock);
  Array a = create(s.device, multiples(12 * kPerMiB));
  Hold hold(mock, s.device);
  Array first = start(s.program, "first_times_three", {s.failsSecond});
  expectOk(tryStart(s.program, "accumulate", {first, a}));
  expectOk(tryWrite(a, multiples(12 * kPerMiB, 2)));
  hold.release();
  EXPECT(read(first) == Values{7} && read(a) == multiples(12 * kPerMiB, 2));
}

static void testGivenUpArraysAndGlobals(MockDevice &mock) {
  Session s(mock);
  Array kept = create(s.device, multiples(100));
  Hold hold(mock, s.device);
  Array value = start(s.program, "double_in_place", {kept});
  std::vector<Array> counts;
  for (int i = 0; i < 10; ++i) {
    Array old = giveUp(value);
    value = start(s.program, "double_in_place", {old});
    EXPECT_ERROR("consumed", tryRead(old));
    counts.push_back(start(s.program, "count", {}));
  }
  // The host knows a small array that the application has written.
  EXPECT(!isReady(start(s.program, "peek", {s.failsSecond})));
  hold.release();
  EXPECT(read(value) == multiples(100, 2048) && read(kept) == multiples(100));
  for (int32_t expected = 0; const Array &count : counts)
    EXPECT(read(count) == Values{expected = 2 * expected + 1});
}

static void testAnythingMayBeDestroyed(MockDevice &mock) {
  for (size_t size : {3, 70'000}) {
    Device device = mock.open();
    Program program = load(device);
    Array a = create(device, multiples(size));
    Hold hold(mock, device);
    Array count = start(program, "count", {});
    a = start(program, "times_seven", {a});
    // These may take the memory of the first `a`.
    for (int i = 0; i < 3; ++i)
      create(device, Values(size, -1));
    a = start(program, "checked_add", {a, a, create(device, {0})});
    start(program, "add", {a, a});
    program = nullptr;
    device = nullptr;
    hold.release();
    EXPECT(read(a) == multiples(size, 14) && read(count) == Values{1});
  }
}

static void testBadArgumentsAreRefusedAtOnce(MockDevice &mock) {
  Session s(mock);
  Hold hold(mock, s.device);
  Array sum = start(s.program, "add", {s.failsFirst, s.failsSecond}), result;
  EXPECT_ERROR("takes 2 arguments", tryStart(s.program, "add", {sum}, &result));
  EXPECT_ERROR("is mutable and overlaps",
               tryStart(s.program, "accumulate", {sum, sum}));
  EXPECT_ERROR("'ready' is null", tospirv_array_is_ready(sum.get(), nullptr));
  EXPECT_ERROR("'device' is null", tospirv_device_wait(nullptr));
  for (auto function : {tospirv_device_queue_wait, tospirv_device_queue_signal})
    EXPECT_ERROR("'semaphore' is null",
                 function(s.device.get(), nullptr, nullptr));
  hold.release();
  EXPECT(read(sum) == Values{3});
}

static void testTimelineSemaphores(MockDevice &mock) {
  OwnBuffer buffer(mock.real);
  OwnSemaphore done(mock.real, VK_SEMAPHORE_TYPE_TIMELINE);
  Session s(mock);
  Array own = buffer.wrap(s.device);
  for (uint64_t round : {1, 2}) {
    Hold hold(mock, s.device);
    Array term = start(s.program, "times_seven", {own});
    expectOk(tryStart(s.program, "accumulate", {own, term}));
    Array last = start(s.program, "add", {term, term});
    expectOk(tospirv_device_queue_signal(s.device.get(), done.handle, &round));
    EXPECT(!done.reaches(round, 0) && !isReady(own));
    // The calls have been made, but must see this.
    *buffer.element = int32_t(round);
    hold.release();
    EXPECT(done.reaches(round, kPatientSeconds));
    EXPECT(*buffer.element == int32_t(8 * round));
    EXPECT(read(last) == Values{int32_t(14 * round)});
  }
}

/// The application's submissions come before and after the runtime's. The layer
/// checks that each signal has one wait.
static void testBinarySemaphores(MockDevice &mock) {
  const OwnDevice &real = mock.real;
  OwnBuffer buffer(real);
  OwnSemaphore before(real, VK_SEMAPHORE_TYPE_BINARY);
  OwnSemaphore after(real, VK_SEMAPHORE_TYPE_BINARY);
  Session s(mock);
  Array own = buffer.wrap(s.device);
  *buffer.element = 0;
  for (int32_t round : {1, 2}) {
    VkSubmitInfo signal{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                        .signalSemaphoreCount = 1,
                        .pSignalSemaphores = &before.handle};
    EXPECT_SUCCESS(vkQueueSubmit(real.queue, 1, &signal, nullptr));
    mock.mayWait = false;
    expectOk(tospirv_device_queue_wait(s.device.get(), before.handle, nullptr));
    expectOk(tryStart(s.program, "accumulate", {own, s.failsSecond}));
    expectOk(
        tospirv_device_queue_signal(s.device.get(), after.handle, nullptr));
    mock.mayWait = true;
    VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkSubmitInfo wait{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                      .waitSemaphoreCount = 1,
                      .pWaitSemaphores = &after.handle,
                      .pWaitDstStageMask = &stages};
    EXPECT_SUCCESS(vkQueueSubmit(real.queue, 1, &wait, nullptr));
    EXPECT_SUCCESS(vkQueueWaitIdle(real.queue));
    EXPECT(*buffer.element == 2 * round);
  }
}

//===----------------------------------------------------------------------===//
// On a lazy device
//===----------------------------------------------------------------------===//

static void testBlockingFunctionsLeaveNothingInFlight(MockDevice &mock) {
  OwnBuffer buffer(mock.real);
  Session s(mock);
  EXPECT(mock.getBacklog() == 0);
  Array own = buffer.wrap(s.device), result;
  expectOk(tryWrite(own, {5}));
  EXPECT(*buffer.element == 5);
  expectOk(tryCall(s.program, "accumulate", {own, s.failsSecond}));
  EXPECT(*buffer.element == 7);
  EXPECT(takeMessage(tryCall(s.program, "add_repeatedly",
                             {own, create(s.device, {1100}), s.failsFirst},
                             &result)) == "first message");
  EXPECT(mock.getBacklog() == 0);

  Program damaged;
  EXPECT_ERROR("is damaged", tryLoad(s.device, "/damaged", &damaged));
  EXPECT(mock.getBacklog() == 0);
  expectOk(tryWrite(own, {9}));
  EXPECT(*buffer.element == 9);
}

static void testSchedulesThatWait(MockDevice &mock) {
  Session s(mock);
  Array a = start(s.program, "times_seven", {s.failsFirst});
  // The host has a copy of the element, which the second call makes stale.
  Array before = start(s.program, "peek", {a});
  expectOk(tryStart(s.program, "accumulate", {a, before}));
  Array after = start(s.program, "peek", {a});
  // So many commands take three batches.
  Array sum = start(s.program, "add_repeatedly",
                    {after, create(s.device, {2100}), s.passes});
  sum = start(s.program, "add", {sum, before});
  EXPECT(!isReady(sum) && read(sum) == Values{2101 * 14 + 7});
}

static void testPrints(MockDevice &mock) {
  Session s(mock);
  Program greeting = load(s.device, "/greeting");
  std::string printed;
  collectPrints(s.device, printed);
  Array a = start(s.program, "times_seven", {s.failsFirst});
  expectOk(tryStart(greeting, "main", {a}));
  EXPECT(printed == "hello 7\n");
  a = start(s.program, "checked_add", {a, a, s.failsFirst});
  EXPECT_ERROR(kFirstFailed, tryStart(greeting, "main", {a}));
  EXPECT(printed == "hello 7\n");
}

static void testSubmissionsInFlightAreBounded(MockDevice &mock) {
  Session s(mock);
  constexpr size_t kSize = 22'000;
  Array term = create(s.device, multiples(kSize)), sum = term;
  for (size_t i = 0; i < 70; ++i) {
    mock.mayWait = i >= 64;
    sum = start(s.program, "add", {sum, term});
  }
  EXPECT(read(sum) == multiples(kSize, 71) && mock.largestBacklog == 64);
}

static void testOwnBuffersAreNotLeftInUse(MockDevice &mock) {
  OwnBuffer buffer(mock.real);
  Session s(mock);
  Array own = buffer.wrap(s.device);
  *buffer.element = 3;
  Array term = start(s.program, "times_seven", {s.failsFirst});
  expectOk(tryStart(s.program, "accumulate", {own, term}));
  // A call that only reads it counts too, and so does one that consumes it.
  Array twice = start(s.program, "double_in_place", {giveUp(own)});
  EXPECT(*buffer.element == 3);
  own = nullptr;
  EXPECT(*buffer.element == 10);
  *buffer.element = -1;
  EXPECT(read(twice) == Values{20});
}

/// The application's own commands may follow at once.
static void testARangeHasItsWorkSubmitted(MockDevice &mock) {
  Session s(mock);
  Array a = start(s.program, "times_seven", {s.failsFirst});
  a = start(s.program, "add", {a, a});
  EXPECT(tospirv_array_range(a.get()).buffer);
  expectOk(tryStart(s.program, "accumulate", {a, s.failsSecond}));
  mock.advance(SIZE_MAX);
  EXPECT(isReady(a) && read(a) == Values{16});
}

static void testResultsOfFailedCalls(MockDevice &mock) {
  Session s(mock);
  Array a = create(s.device, {1, 2, 3}), result;
  Array earlier = start(s.program, "checked_add", {a, a, s.passes});
  Array failed = start(s.program, "checked_add", {a, a, s.failsFirst});
  Array derived = start(s.program, "double_in_place",
                        {giveUp(start(s.program, "add", {failed, a}))});
  Array second = start(s.program, "checked_add", {a, a, s.failsSecond});
  // The runtime learns of the failure here, but the application does not.
  mock.advance(SIZE_MAX);
  Array unrelated = start(s.program, "add", {a, a});
  EXPECT(read(earlier) == Values({2, 4, 6}) && read(a) == Values({1, 2, 3}));

  for (const Array &array : {derived, failed, second, unrelated, failed}) {
    EXPECT_ERROR(kFirstFailed, tryRead(array));
    EXPECT_ERROR(kFirstFailed, tryStart(s.program, "add", {a, array}, &result));
    EXPECT_ERROR("argument 0 of 'add'",
                 tryCall(s.program, "add", {array, a}, &result));
    EXPECT(isReady(array) && !result);
  }
  expectOk(s.wait());
  expectOk(tryWrite(failed, {7, 8, 9}));
  EXPECT(read(start(s.program, "add", {failed, a})) == Values({8, 10, 12}));
}

static void testEachWaitReportsOnce(MockDevice &mock) {
  Session s(mock);
  Array result, many = create(s.device, {2100});
  Array large = create(s.device, Values(100));
  Program other;
  auto expectReport = [&](auto wait) {
    Array failed =
        start(s.program, "checked_add", {large, large, s.failsFirst});
    EXPECT(takeMessage(wait()) == kFirstFailed && !result && !other);
    expectOk(s.wait());
    EXPECT_ERROR(kFirstFailed, tryRead(failed));
  };
  expectReport([&] { return s.wait(); });
  expectReport([&] { return tryCall(s.program, "count", {}, &result); });
  expectReport([&] { return tryCall(s.program, "check", {s.failsSecond}); });
  expectReport([&] { return tryStart(s.program, "peek", {large}, &result); });
  expectReport([&] { return tryStart(s.program, "require_zero", {many}); });
  expectReport([&] {
    return tryStart(s.program, "add_repeatedly", {many, many, s.passes},
                    &result);
  });
  expectReport([&] { return tryLoad(s.device, "/many", &other); });
  EXPECT_ERROR("host message", tryStart(s.program, "require_zero", {many}));
  expectOk(s.wait());
}

static void testAMutableArgumentReportsOnce(MockDevice &mock) {
  Session s(mock);
  Array total = create(s.device, {5}), later = create(s.device, {5});
  expectOk(
      tryStart(s.program, "checked_increase", {total, later, s.failsSecond}));
  expectOk(tryStart(s.program, "accumulate", {later, s.failsFirst}));
  EXPECT_ERROR("'checked_increase' has failed: second message", tryRead(total));
  EXPECT(read(total) == Values{10} && read(later) == Values{6});
  expectOk(s.wait());
}

static void testAWriteHidesNoFailure(MockDevice &mock) {
  Session s(mock);
  Array a = start(s.program, "checked_add", {s.passes, s.passes, s.failsFirst});
  expectOk(tryWrite(a, {4}));
  EXPECT(read(a) == Values{4});
  a = nullptr;
  s.program = nullptr;
  EXPECT_ERROR(kFirstFailed, s.wait());
}

int main(int argc, char **argv) {
  EXPECT(argc == 2);
  bundles = argv[1];
  OwnDevice real;
  runInEachPose(real, Pace::Real,
                {testCallsAndWritesKeepTheirOrder,
                 testWritesOf12MiBReturnAtOnce, testGivenUpArraysAndGlobals,
                 testAnythingMayBeDestroyed, testBadArgumentsAreRefusedAtOnce,
                 testTimelineSemaphores, testBinarySemaphores});
  runInEachPose(real, Pace::Lazy,
                {testBlockingFunctionsLeaveNothingInFlight,
                 testSchedulesThatWait, testPrints,
                 testSubmissionsInFlightAreBounded,
                 testOwnBuffersAreNotLeftInUse, testARangeHasItsWorkSubmitted,
                 testResultsOfFailedCalls, testEachWaitReportsOnce,
                 testAMutableArgumentReportsOnce, testAWriteHidesNoFailure});
}
