//===- Error.h - Errors in the code that has no LLVM ------------*- C++ -*-===//
//
// The bundle library, the runtime and tospirv-run report errors with
// exceptions, as Vulkan-Hpp and nlohmann-json do. But an exception must not
// reach the compiler, since MLIR is built without them, or a user of the C API.
// So a function that the compiler calls wraps its body in `capture`, which
// turns an exception into a `Result`. `unwrap` goes the other way.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_SUPPORT_ERROR_H
#define CONVERTTOSPIRV_LIB_SUPPORT_ERROR_H

#include "Support/Result.h"
#include "Support/Text.h"

#include <stdexcept>

namespace mlir::tospirv {

/// Throws an error whose message is `concat(parts...)`, worded as a
/// `Failure`'s.
template <typename... Parts>
[[noreturn]] void fail(const Parts &...parts) {
  throw std::runtime_error(concat(parts...));
}

/// Runs `body`, and puts `context` before the message of any error in it.
template <typename Body>
auto withContext(const std::string &context, Body body) {
  try {
    return body();
  } catch (const std::runtime_error &error) {
    fail(context, ": ", error.what());
  }
}

/// Returns the value of `body()`, or the message of the exception that it
/// throws.
template <typename Body>
auto capture(Body body) -> Result<decltype(body())> {
  try {
    return body();
  } catch (const std::exception &error) {
    return Failure{error.what()};
  }
}

/// Returns the value of `result`, or throws its failure.
template <typename T>
T unwrap(Result<T> result) {
  if (!result)
    fail(result.error());
  return std::move(*result);
}

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_SUPPORT_ERROR_H
