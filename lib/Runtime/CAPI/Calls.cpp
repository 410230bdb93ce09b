//===- Calls.cpp - The C API of calls -------------------------------------===//

#include "Runtime/CAPI/Handles.h"

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

namespace {
/// Takes the storage of the arguments that are given up, however a call ends.
struct Consumer {
  ~Consumer() {
    for (tospirv_array *array : arguments)
      if (array && array->typed.isGivenUp)
        array->typed.array.storage = nullptr;
  }

  /// A copy, since the caller's list may also be where the results go.
  std::vector<tospirv_array *> arguments;
};
} // namespace

static tospirv_error *call(CallMode mode, tospirv_program *program,
                           const char *function,
                           tospirv_array *const *arguments,
                           size_t argumentCount, tospirv_array **results,
                           size_t resultCount) {
  return guard([&] {
    auto passed = require(arguments, argumentCount, "arguments");
    Consumer consumer{{passed.begin(), passed.end()}};
    size_t expected = getFunction(program, function).results.size();
    if (resultCount != expected)
      fail("'", function, "' has ", expected,
           expected == 1 ? " result" : " results", ", not ", resultCount);
    require(results, resultCount, "results");
    const auto &executor = program->program.getExecutor();
    std::vector<TypedArray> arrays;
    for (tospirv_array *array : passed) {
      if (!array || array->executor != executor)
        fail("argument ", arrays.size(), " of '", function,
             "' is not an array of the program's device");
      if (!array->typed.array.storage)
        fail("argument ", arrays.size(), " of '", function, "' ", kConsumed);
      arrays.push_back(array->typed);
    }

    std::vector<std::unique_ptr<tospirv_array>> owned;
    for (TypedArray &result : program->program.call(function, arrays, mode))
      owned.push_back(std::make_unique<tospirv_array>(
          tospirv_array{executor, std::move(result)}));
    for (size_t i = 0; i < resultCount; ++i)
      results[i] = owned[i].release();
  });
}

tospirv_error *
tospirv_program_call(tospirv_program *program, const char *function,
                     tospirv_array *const *arguments, size_t argumentCount,
                     tospirv_array **results, size_t resultCount) {
  return call(CallMode::Blocking, program, function, arguments, argumentCount,
              results, resultCount);
}

tospirv_error *tospirv_program_call_async(tospirv_program *program,
                                          const char *function,
                                          tospirv_array *const *arguments,
                                          size_t argumentCount,
                                          tospirv_array **results,
                                          size_t resultCount) {
  return call(CallMode::Asynchronous, program, function, arguments,
              argumentCount, results, resultCount);
}

tospirv_error *tospirv_device_wait(tospirv_device *device) {
  return guard([&] { require(device, "device").executor->flush(); });
}

static vulkan::Semaphore describe(VkSemaphore semaphore,
                                  const uint64_t *value) {
  if (!semaphore)
    fail("'semaphore' is null");
  return {vk::Semaphore(semaphore),
          value ? std::optional(*value) : std::nullopt};
}

tospirv_error *tospirv_device_queue_wait(tospirv_device *device,
                                         VkSemaphore semaphore,
                                         const uint64_t *value) {
  return guard([&] {
    require(device, "device")
        .executor->getQueue()
        .submitWait(describe(semaphore, value));
  });
}

tospirv_error *tospirv_device_queue_signal(tospirv_device *device,
                                           VkSemaphore semaphore,
                                           const uint64_t *value) {
  return guard([&] {
    require(device, "device")
        .executor->getQueue()
        .submitSignal(describe(semaphore, value));
  });
}
