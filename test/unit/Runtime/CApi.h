//===- CApi.h - The C API, as the tests use it ------------------*- C++ -*-===//
//
// Handles that destroy themselves, and functions that expect to succeed. The
// arrays have one dimension, and elements of i32. The programs are those of
// test/lit/Runtime/Inputs/c_api.py.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_TEST_UNIT_RUNTIME_CAPI_H
#define CONVERTTOSPIRV_TEST_UNIT_RUNTIME_CAPI_H

#include "ConvertToSPIRV/RuntimeVulkan.h"
#include "Expect.h"

#include <memory>
#include <source_location>
#include <vector>

using Array = std::shared_ptr<tospirv_array>;
using Program = std::shared_ptr<tospirv_program>;
using Device = std::shared_ptr<tospirv_device>;
using Values = std::vector<int32_t>;
/// `tospirv_program_call` or `tospirv_program_call_async`.
using Caller = decltype(&tospirv_program_call);
using Where = std::source_location;

constexpr size_t kMiB = size_t(1) << 20;
/// The elements in a MiB.
constexpr size_t kPerMiB = kMiB / sizeof(int32_t);

/// The folder that has the bundles.
inline std::string bundles;

inline std::string takeMessage(tospirv_error *error) {
  std::string message = tospirv_error_message(error);
  tospirv_error_destroy(error);
  return message;
}

inline void expectOk(tospirv_error *error, Where where = Where::current()) {
  if (error)
    expect(false, takeMessage(error), int(where.line()));
}

#define EXPECT_ERROR(part, ...)                                                \
  expectText(takeMessage(__VA_ARGS__), part, __LINE__)

//===----------------------------------------------------------------------===//
// Values on the host
//===----------------------------------------------------------------------===//

/// Returns 1, 2, 3 and so on, each times `factor`.
inline Values multiples(size_t count, uint32_t factor = 1) {
  Values values(count);
  for (uint32_t next = 0; int32_t &value : values)
    value = int32_t(next += factor);
  return values;
}

//===----------------------------------------------------------------------===//
// Arrays
//===----------------------------------------------------------------------===//

inline tospirv_error *tryCreate(const Device &device, const Values &values,
                                Array *result) {
  auto size = int64_t(values.size());
  tospirv_array *array = nullptr;
  tospirv_error *error = tospirv_array_create(
      device.get(), {TOSPIRV_I32, 1, &size}, values.data(), 4 * size, &array);
  *result = {array, tospirv_array_destroy};
  return error;
}

inline Array create(const Device &device, const Values &values,
                    Where where = Where::current()) {
  Array array;
  expectOk(tryCreate(device, values, &array), where);
  return array;
}

inline tospirv_error *tryRead(const Array &array, Values *values = nullptr) {
  Values found(tospirv_array_size(array.get()) / 4);
  tospirv_error *error =
      tospirv_array_read(array.get(), found.data(), 4 * found.size());
  if (values)
    *values = std::move(found);
  return error;
}

inline Values read(const Array &array, Where where = Where::current()) {
  Values values;
  expectOk(tryRead(array, &values), where);
  return values;
}

inline tospirv_error *tryWrite(const Array &array, const Values &values) {
  return tospirv_array_write(array.get(), values.data(), 4 * values.size());
}

inline Array giveUp(const Array &array, Where where = Where::current()) {
  expectOk(tospirv_array_give_up(array.get()), where);
  return array;
}

inline bool isReady(const Array &array, Where where = Where::current()) {
  bool ready = false;
  expectOk(tospirv_array_is_ready(array.get(), &ready), where);
  return ready;
}

//===----------------------------------------------------------------------===//
// Programs
//===----------------------------------------------------------------------===//

inline tospirv_error *tryLoad(const Device &device, const char *name,
                              Program *result) {
  tospirv_program *program = nullptr;
  tospirv_error *error =
      tospirv_program_load(device.get(), (bundles + name).c_str(), &program);
  *result = {program, tospirv_program_destroy};
  return error;
}

inline Program load(const Device &device, const char *name = "/plain",
                    Where where = Where::current()) {
  Program program;
  expectOk(tryLoad(device, name, &program), where);
  return program;
}

/// Calls a function that has one result if `result` is given, else none.
inline tospirv_error *tryCall(const Program &program, const char *name,
                              const std::vector<Array> &arguments,
                              Array *result = nullptr,
                              Caller caller = tospirv_program_call) {
  std::vector<tospirv_array *> pointers(arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i)
    pointers[i] = arguments[i].get();
  tospirv_array *array = nullptr;
  tospirv_error *error = caller(program.get(), name, pointers.data(),
                                pointers.size(), &array, result ? 1 : 0);
  if (result)
    *result = {array, tospirv_array_destroy};
  return error;
}

inline Array call(const Program &program, const char *name,
                  const std::vector<Array> &arguments,
                  Where where = Where::current()) {
  Array result;
  expectOk(tryCall(program, name, arguments, &result), where);
  return result;
}

/// To *start* a function is to call it asynchronously.
inline tospirv_error *tryStart(const Program &program, const char *name,
                               const std::vector<Array> &arguments,
                               Array *result = nullptr) {
  return tryCall(program, name, arguments, result, tospirv_program_call_async);
}

inline Array start(const Program &program, const char *name,
                   const std::vector<Array> &arguments,
                   Where where = Where::current()) {
  Array result;
  expectOk(tryStart(program, name, arguments, &result), where);
  return result;
}

/// Appends what programs print to `text`.
inline void collectPrints(const Device &device, std::string &text) {
  auto append = [](void *context, const char *printed, size_t size) {
    EXPECT(std::string_view(printed).size() == size);
    static_cast<std::string *>(context)->append(printed);
  };
  expectOk(tospirv_device_set_print_handler(device.get(), append, &text));
}

#endif // CONVERTTOSPIRV_TEST_UNIT_RUNTIME_CAPI_H
