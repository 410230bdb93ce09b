//===- programs-c-api.cpp - Tests of loading and reflection ---------------===//
//
// The argument is the single file of Inputs/kinds.mlir.
//
//===----------------------------------------------------------------------===//

#include "ConvertToSPIRV/Runtime.h"
#include "Expect.h"
#include "Support/Files.h"

#include <algorithm>
#include <array>
#include <utility>

using namespace mlir::tospirv;

/// Returns the message of `error`, or nothing if there is none.
static std::string take(tospirv_error *error) {
  std::string message = error ? tospirv_error_message(error) : "";
  tospirv_error_destroy(error);
  return message;
}

#define SUCCEEDS(...)                                                          \
  do {                                                                         \
    std::string message = take(__VA_ARGS__);                                   \
    expect(message.empty(), message, __LINE__);                                \
  } while (false)
#define FAILS(part, ...) expectText(take(__VA_ARGS__), part, __LINE__)

static void callAndDestroy(tospirv_device *device, tospirv_program *program) {
  std::array<int32_t, 3> values = {1, 2, 3};
  const int64_t size = values.size();
  tospirv_array *input = nullptr, *output = nullptr;
  SUCCEEDS(tospirv_array_create(device, {TOSPIRV_I32, 1, &size}, values.data(),
                                sizeof(values), &input));
  SUCCEEDS(tospirv_program_call(program, "main", &input, 1, &output, 1));
  SUCCEEDS(tospirv_array_read(output, values.data(), sizeof(values)));
  EXPECT(values == std::array{11, 22, 33});
  tospirv_array_destroy(input);
  tospirv_array_destroy(output);
  tospirv_program_destroy(program);
}

static void testMemory(tospirv_device *device, const std::string &single) {
  for (size_t offset : {0, 1, 3}) {
    std::string bytes = std::string(offset, ' ') + single;
    tospirv_program *program = nullptr;
    SUCCEEDS(tospirv_program_load_memory(device, bytes.data() + offset,
                                         single.size(), &program));
    std::ranges::fill(bytes, '\xff');
    callAndDestroy(device, program);
  }
}

static void testDamage(tospirv_device *device, const std::string &single) {
  tospirv_program *program = nullptr;
  auto load = [&](const std::string &bytes) {
    return tospirv_program_load_memory(device, bytes.data(), bytes.size(),
                                       &program);
  };
  FAILS("cannot load '<memory>': it is empty", load(""));
  FAILS("it is not a bundle", load("func.func private @main()"));
  FAILS("its last 1 bytes belong to no", load(single + "x"));
  for (size_t size = 1; size < single.size(); size += size < 16 ? 1 : 61)
    FAILS("it is cut short", load(single.substr(0, size)));
  // Each part is checked. The stride is odd, so that each bit has its turn.
  for (size_t at = 0; at < single.size(); at += 53) {
    std::string damaged = single;
    damaged[at] ^= char(1 << at % 8);
    // Some changes mean nothing, such as one of a space to a tab.
    if (take(load(damaged)).empty())
      callAndDestroy(device, std::exchange(program, nullptr));
  }
  FAILS("it is empty",
        tospirv_program_load_memory(device, nullptr, 0, &program));
  FAILS("'data' is null",
        tospirv_program_load_memory(device, nullptr, 1, &program));
  FAILS("'device' is null",
        tospirv_program_load_memory(nullptr, "x", 1, &program));
  FAILS("'program' is null",
        tospirv_program_load_memory(device, "x", 1, nullptr));
  FAILS("cannot read 'absent.tospirv': No such file",
        tospirv_program_load(device, "absent.tospirv", &program));
  EXPECT(!program);
}

static void testReflection(const tospirv_program *program) {
  EXPECT(tospirv_program_function_count(program) == 2);
  EXPECT(tospirv_program_function_name(program, 0) == std::string("main"));
  EXPECT(tospirv_program_function_name(program, 1) == std::string("kinds"));
  EXPECT(!tospirv_program_function_name(program, 2));
  EXPECT(!tospirv_program_function_name(nullptr, 0));

  tospirv_access access = TOSPIRV_MUTABLE;
  auto ask = [&](const char *function, size_t argument) {
    return tospirv_program_argument_access(program, function, argument,
                                           &access);
  };
  for (size_t argument = 0;
       auto expected : {TOSPIRV_READ, TOSPIRV_MUTABLE, TOSPIRV_WRITABLE}) {
    SUCCEEDS(ask("kinds", argument++));
    EXPECT(access == expected);
  }
  FAILS("'kinds' has no argument 3; it takes 3", ask("kinds", 3));
  FAILS("the functions are 'main', 'kinds'", ask("other", 0));
  EXPECT(access == TOSPIRV_WRITABLE);
  FAILS("'access' is null",
        tospirv_program_argument_access(program, "main", 0, nullptr));
}

int main(int argc, char **argv) {
  EXPECT(argc == 2);
  tospirv_device *device = nullptr;
  SUCCEEDS(tospirv_device_create(0, &device));
  tospirv_program *program = nullptr;
  SUCCEEDS(tospirv_program_load(device, argv[1], &program));
  testReflection(program);
  callAndDestroy(device, program);

  std::string single = readFile(argv[1], SIZE_MAX);
  testMemory(device, single);
  testDamage(device, single);
  tospirv_device_destroy(device);
}
