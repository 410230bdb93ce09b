//===- Errors.cpp - The C API of errors -----------------------------------===//

#include "Runtime/CAPI/Handles.h"

using namespace mlir::tospirv;

tospirv_error *runtime::getOutOfMemoryError() {
  // The message is short enough for `std::string` to hold without allocating.
  static tospirv_error error{"out of memory"};
  return &error;
}

const char *tospirv_error_message(const tospirv_error *error) {
  return error ? error->message.c_str() : "no error";
}

void tospirv_error_destroy(tospirv_error *error) {
  if (error != runtime::getOutOfMemoryError())
    delete error;
}
