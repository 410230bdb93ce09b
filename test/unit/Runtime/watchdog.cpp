//===- watchdog.cpp - Tests of the work in one submission -----------------===//
//
// The function "claim" says that each of its launches has any number of
// operations. A mock shows how many of their workgroups share a submission.
// test/execution/runtime/test_watchdog.py has the grids and the tools.
//
//===----------------------------------------------------------------------===//

#include "MockDevice.h"

constexpr size_t kWorkgroupSize = 64;

/// Returns the most workgroups in a submission. Each launch claims 2^`power`
/// times the operations that a submission should have on this kind of device.
static uint64_t launch(MockDevice &mock, int32_t launches, size_t workgroups,
                       int32_t power) {
  Device device = mock.open();
  Program program = load(device);
  size_t size = workgroups * kWorkgroupSize - 1;
  power += mock.pose == Pose::Discrete ? 38 : 35;
  std::vector<Array> arguments = {create(device, multiples(size)),
                                  create(device, {launches}),
                                  create(device, {power})};
  // While the device is busy, small calls may share a submission.
  start(program, "count", {});
  mock.mostWorkgroups = 0;
  Array result = start(program, "claim", arguments);
  EXPECT(read(result) == multiples(size, launches + 1));
  return mock.mostWorkgroups;
}

static void testLaunchesShareASubmission(MockDevice &mock) {
  EXPECT(launch(mock, 12, 2, -8) == 12 * 2);
  // A submission takes no more once it is half full.
  EXPECT(launch(mock, 12, 2, -3) == 4 * 2);
  EXPECT(launch(mock, 12, 2, -1) == 2);
}

static void testALongLaunchIsCut(MockDevice &mock) {
  EXPECT(launch(mock, 1, 1200, 0) == 1200);
  EXPECT(launch(mock, 2, 1200, 2) == 300);
  // A smaller piece would be no quicker.
  EXPECT(launch(mock, 1, 1200, 25) == 256);
}

/// A claim lasts only to the end of its call.
static void testOtherCallsAreNotCut(MockDevice &mock) {
  Device device = mock.open();
  Program program = load(device);
  Array a = create(device, multiples(600 * kWorkgroupSize));
  start(program, "claim", {a, create(device, {1}), create(device, {60})});
  EXPECT(mock.mostWorkgroups == 256);
  EXPECT(read(start(program, "add", {a, a})) ==
         multiples(600 * kWorkgroupSize, 2));
  EXPECT(mock.mostWorkgroups == 600);
}

int main(int argc, char **argv) {
  EXPECT(argc == 2);
  bundles = argv[1];
  runInEachPose(OwnDevice(), Pace::Lazy,
                {testLaunchesShareASubmission, testALongLaunchIsCut,
                 testOtherCallsAreNotCut});
}
