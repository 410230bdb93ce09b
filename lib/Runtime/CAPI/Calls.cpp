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

tospirv_error *
tospirv_program_call(tospirv_program *program, const char *function,
                     tospirv_array *const *arguments, size_t argumentCount,
                     tospirv_array **results, size_t resultCount) {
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
    for (TypedArray &result : program->program.call(function, arrays))
      owned.push_back(std::make_unique<tospirv_array>(
          tospirv_array{executor, std::move(result)}));
    for (size_t i = 0; i < resultCount; ++i)
      results[i] = owned[i].release();
  });
}
