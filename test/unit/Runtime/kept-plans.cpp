//===- kept-plans.cpp - Tests of how often memory is planned --------------===//
//
// Planning calls no Vulkan function, so the C API cannot show it. These tests
// give an executor its commands directly.
//
//===----------------------------------------------------------------------===//

#include "Expect.h"
#include "Runtime/Executor.h"

#include <numeric>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

/// Passes `size` elements through temporaries of several sizes, and returns a
/// result that has the first half of them.
static StorageRef call(Executor &executor, size_t size) {
  std::vector<int32_t> values(size), found(size / 2);
  std::iota(values.begin(), values.end(), int32_t(size));
  StorageRef argument =
      executor.createArray(bundle::ElementType::I32, {int64_t(size)})
          .array.storage;
  executor.upload(argument, std::as_bytes(std::span(values)));
  StorageRef value = argument;
  executor.runCall("", nullptr, CallMode::Asynchronous, [&] {
    for (size_t count : {3 * size, size, 2 * size, size / 2, size / 2}) {
      auto next = std::make_shared<Storage>(4 * count);
      executor.copy(value, 0, next, 0, std::min(value->size, next->size));
      value = next;
    }
  });
  executor.download(value, 0, std::as_writable_bytes(std::span(found)));
  EXPECT(std::equal(found.begin(), found.end(), values.begin()));
  return value;
}

int main() {
  Executor executor(std::make_shared<vulkan::Device>(vulkan::getDevice(0),
                                                     vulkan::FeatureNames()));
  auto countPlans = [&] { return executor.getHeap().getPlanCount(); };

  // Sizes that grow steadily need three plans each time they double.
  for (size_t size = 1000; size < 8000; size += 10)
    call(executor, size);
  uint64_t plans = countPlans();
  EXPECT(plans > 1 && plans <= 1 + 3 * 3 + 1);

  for (size_t i = 0; i < 100; ++i)
    call(executor, 1000 + i * 997 % 7000);
  std::vector<StorageRef> kept(100);
  for (StorageRef &result : kept)
    result = call(executor, 5000);
  EXPECT(countPlans() == plans);
}
