//===- device-memory.cpp - Tests of transfers and allocations -------------===//
//
// A driver for the CPU has only unified memory, so it is here that data passes
// through staging buffers, and that a heap is full.
//
//===----------------------------------------------------------------------===//

#include "MockDevice.h"

#include <numeric>

static uint64_t getAllocatedBytes(const MockDevice &mock) {
  return std::reduce(mock.allocatedBytes.begin(), mock.allocatedBytes.end());
}

/// Creates an array with undefined contents.
static tospirv_error *tryReserve(const Device &device, size_t mebibytes,
                                 Array *result) {
  auto size = int64_t(mebibytes * kPerMiB);
  tospirv_array *array = nullptr;
  tospirv_error *error = tospirv_array_create(
      device.get(), {TOSPIRV_I32, 1, &size}, nullptr, 0, &array);
  *result = {array, tospirv_array_destroy};
  return error;
}

static Array reserve(const Device &device, size_t mebibytes,
                     Where where = Where::current()) {
  Array array;
  expectOk(tryReserve(device, mebibytes, &array), where);
  return array;
}

/// Has other processes take all of `heap` that the runtime does not have.
static void fill(MockDevice &mock, HeapIndex heap) {
  mock.allowedBytes[heap] = mock.allocatedBytes[heap];
}

//===----------------------------------------------------------------------===//
// Transfers
//===----------------------------------------------------------------------===//

/// More than the staging buffers hold together, and no multiple of their size.
constexpr size_t kLargeSize = 20 * kPerMiB + 1;

static void testLargeTransfers(MockDevice &mock) {
  Device device = mock.open();
  const Values values = multiples(kLargeSize);
  Array a = create(device, values);
  if (mock.pose == Pose::Discrete)
    EXPECT(mock.largestBacklog == 4 &&
           mock.allocatedBytes[kHostHeap] <= 17 * kMiB &&
           mock.allocatedBytes[kBarHeap] == 0);
  else
    EXPECT(mock.count("vkQueueSubmit") == 0);
  EXPECT(read(a) == values);
  // To read uncached memory is slower than to copy it first.
  EXPECT((mock.count("vkQueueSubmit") == 0) == (mock.pose == Pose::Unified));

  // A call is in the way, so this write is staged in any memory.
  Program program = load(device);
  Array first = create(device, {10});
  expectOk(tryStart(program, "accumulate", {first, a}));
  const Values next = multiples(kLargeSize, 3);
  expectOk(tryWrite(a, next));
  EXPECT(!isReady(a) && read(a) == next && read(first) == Values{11});
}

static void testALargeConstant(MockDevice &mock) {
  Program program = load(mock.open(), "/large");
  if (mock.pose == Pose::Discrete)
    EXPECT(mock.largestBacklog == 4 && mock.count("vkQueueSubmit") == 6);
  else
    EXPECT(mock.count("vkQueueSubmit") == 0);
  EXPECT(read(call(program, "weights", {})) == multiples(kLargeSize));
}

static void testManySmallConstants(MockDevice &mock) {
  Program program = load(mock.open(), "/many");
  EXPECT(mock.count("vkQueueSubmit") <= 10 && mock.getBacklog() == 0);
  EXPECT(mock.count("vkAllocateMemory") - mock.count("vkFreeMemory") <= 6);
  EXPECT(read(call(program, "gather", {})) == multiples(600));
  EXPECT(read(call(program, "total", {})) == Values{(601 + 750) * 150 / 2});
}

static void testManySmallArrays(MockDevice &mock) {
  Device device = mock.open();
  std::vector<Array> arrays(500);
  for (size_t i = 0; i < arrays.size(); ++i)
    arrays[i] = create(device, multiples(i % 4, i));
  EXPECT(mock.count("vkAllocateMemory") < 40);
  for (size_t i = 0; i < arrays.size(); ++i)
    EXPECT(read(arrays[i]) == multiples(i % 4, i));
}

//===----------------------------------------------------------------------===//
// Full heaps
//===----------------------------------------------------------------------===//

static void testAFullHeapFallsBack(const OwnDevice &real) {
  MockDevice mock(real, Pose::Discrete, Pace::Lazy);
  Device device = mock.open();
  Program program = load(device);
  const auto &bytes = mock.allocatedBytes;
  uint64_t staging = bytes[kHostHeap];
  Array most = reserve(device, 63), bar = reserve(device, 15), failed;
  EXPECT(bytes[kBarHeap] == 15 * kMiB && bytes[kHostHeap] == staging);

  // The driver may also refuse while the runtime thinks that there is room.
  fill(mock, kDeviceHeap);
  fill(mock, kBarHeap);
  Array a = create(device, multiples(70'000));
  Array result = start(program, "times_seven", {a});
  result = start(program, "checked_add", {result, a, create(device, {0})});
  EXPECT(read(result) == multiples(70'000, 8));
  EXPECT(bytes[kDeviceHeap] < 64 * kMiB && bytes[kBarHeap] == 15 * kMiB);

  EXPECT_ERROR("cannot allocate 133169152 bytes on the device: it is out of",
               tryReserve(device, 127, &failed));
  EXPECT_ERROR("its limit for one allocation is 134217728",
               tryReserve(device, 129, &failed));
  EXPECT(read(call(program, "add", {a, result})) == multiples(70'000, 9));

  // Once there is room, temporaries and results come back.
  most = bar = result = nullptr;
  mock.allowedBytes.fill(UINT64_MAX);
  for (int i = 0; i < 256; ++i)
    call(program, "times_seven", {a});
  a = nullptr;
  EXPECT(bytes[kBarHeap] == 0 && bytes[kHostHeap] < staging + 64 * 1024);
}

/// The application may fill such an array from another queue, at once.
static void testAnArrayWithoutDataIsIdle(MockDevice &mock) {
  Device device = mock.open();
  Program program = load(device);
  Array a = create(device, {3});
  VkDescriptorBufferInfo busy = tospirv_array_range(a.get());
  Array sum = start(program, "add", {a, a});
  a = nullptr;
  tospirv_array *array = nullptr;
  expectOk(tospirv_array_create(device.get(), tospirv_array_type(sum.get()),
                                nullptr, 0, &array));
  a = {array, tospirv_array_destroy};
  VkDescriptorBufferInfo range = tospirv_array_range(array);
  EXPECT(range.buffer != busy.buffer || range.offset != busy.offset);
  EXPECT(read(sum) == Values{6});
}

/// Each part has the runtime keep memory in another way, and then asks for an
/// array that fits in the best heap only without that.
static void testIdleMemoryIsFreedFirst(MockDevice &mock) {
  Device device = mock.open();
  Program program = load(device);
  Array passes = create(device, {0});
  auto expectRoom = [&](size_t mebibytes, Where where = Where::current()) {
    fill(mock, kDeviceHeap);
    Array array = reserve(device, mebibytes, where);
    expect(mock.allocatedBytes[kBarHeap] == 0 &&
               mock.allocatedBytes[kHostHeap] < 5 * kMiB,
           "it has fallen back", int(where.line()));
    mock.allowedBytes[kDeviceHeap] = UINT64_MAX;
  };

  // An argument, temporaries and a result, all in flight.
  start(program, "times_seven", {create(device, Values(kPerMiB))});
  expectRoom(4);

  // Slots for small arrays.
  {
    std::vector<Array> arrays(10);
    for (Array &array : arrays)
      array = create(device, Values(kPerMiB / 4));
  }
  expectRoom(2);

  // The constants of a program whose last call might yet have failed.
  expectOk(tryStart(load(device, "/large"), "check", {passes}));
  expectRoom(20);

  // Staging buffers, where they are in the same heap.
  if (mock.pose != Pose::Discrete) {
    Array a = reserve(device, 16);
    start(program, "add", {passes, a});
    expectOk(tryWrite(a, Values(16 * kPerMiB)));
    expectRoom(12);
  }
}

static void testTransfersNeedNoFreeMemory(MockDevice &mock) {
  Device device = mock.open();
  Array a = reserve(device, 9);
  // Every access to it is staged from now on.
  tospirv_array_range(a.get());
  for (HeapIndex heap : {kDeviceHeap, kHostHeap, kBarHeap})
    fill(mock, heap);
  const Values values = multiples(9 * kPerMiB);
  expectOk(tryWrite(a, values));
  EXPECT(read(a) == values);
}

//===----------------------------------------------------------------------===//
// Repeated calls
//===----------------------------------------------------------------------===//

/// Runs `body(first)` to `body(end - 1)`, and returns how many calls of
/// `function` that has taken.
template <typename Body>
static uint64_t countIn(const MockDevice &mock, const char *function,
                        size_t first, size_t end, Body body) {
  uint64_t before = mock.count(function);
  for (size_t i = first; i < end; ++i)
    body(i);
  return mock.count(function) - before;
}

static void testChangingSizes(MockDevice &mock) {
  Device device = mock.open();
  Program program = load(device);
  auto run = [&](size_t size) {
    Array a = create(device, multiples(size));
    EXPECT(read(start(program, "times_seven", {a})) == multiples(size, 7));
  };
  auto grow = [&](size_t step) { run(1000 + 10 * step); };
  auto shuffle = [&](size_t step) { run(1000 + step * 37 % 1000); };
  EXPECT(countIn(mock, "vkAllocateDescriptorSets", 0, 10, grow) <= 4);
  uint64_t sets = mock.count("vkAllocateDescriptorSets");
  // The size doubles. An argument or a result needs a new slot 8 times for
  // that, and the temporaries a new block 3 times.
  EXPECT(countIn(mock, "vkAllocateMemory", 10, 110, grow) <= 8 + 8 + 4);
  // The smaller sizes need slots again, and after that any size finds one.
  EXPECT(countIn(mock, "vkAllocateMemory", 0, 30, shuffle) <= 8);
  EXPECT(countIn(mock, "vkAllocateMemory", 30, 80, shuffle) == 0);
  EXPECT(mock.count("vkAllocateDescriptorSets") == sets);

  run(500);
  EXPECT(countIn(mock, "vkBeginCommandBuffer", 0, 10,
                 [&](size_t) { run(500); }) == 0);
}

static void testKeptResults(MockDevice &mock) {
  Device device = mock.open();
  Program program = load(device);
  Array large = create(device, multiples(kPerMiB));
  Array small = create(device, multiples(100));
  std::vector<Array> kept;
  auto keep = [&](const Array &argument) {
    kept.push_back(call(program, "first_times_three", {argument}));
  };
  for (int i = 0; i < 4; ++i)
    keep(large);
  uint64_t bytes = getAllocatedBytes(mock);
  EXPECT(countIn(mock, "vkAllocateDescriptorSets", 0, 100,
                 [&](size_t i) { keep(i % 50 == 0 ? large : small); }) == 0);
  EXPECT(getAllocatedBytes(mock) - bytes < 64 << 10);

  // The 2 MiB of temporaries can be freed, though the results live on.
  for (HeapIndex heap : {kDeviceHeap, kHostHeap, kBarHeap})
    fill(mock, heap);
  reserve(device, 2);
  for (const Array &result : kept)
    EXPECT(read(result) == Values{3});
}

static void testUnusedSlotsAreFreedInTime(MockDevice &mock) {
  Device device = mock.open();
  Program program = load(device);
  Array large = create(device, Values(kPerMiB)), small = create(device, {1});
  uint64_t bytes = getAllocatedBytes(mock);
  call(program, "add", {large, large});
  EXPECT(getAllocatedBytes(mock) >= bytes + kMiB);
  for (int i = 0; i < 512; ++i)
    start(program, "add", {small, small});
  EXPECT(getAllocatedBytes(mock) < bytes + kMiB / 16);
}

int main(int argc, char **argv) {
  EXPECT(argc == 2);
  bundles = argv[1];
  OwnDevice real;
  runInEachPose(real, Pace::Lazy,
                {testLargeTransfers, testALargeConstant, testManySmallConstants,
                 testManySmallArrays, testIdleMemoryIsFreedFirst,
                 testTransfersNeedNoFreeMemory, testChangingSizes,
                 testKeptResults, testAnArrayWithoutDataIsIdle,
                 testUnusedSlotsAreFreedInTime});
  testAFullHeapFallsBack(real);
}
