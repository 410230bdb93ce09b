//===- Error.h - Errors inside the LLVM-free code ---------------*- C++ -*-===//
//
// The bundle and runtime libraries use exceptions inside, as the libraries they
// build on do, and turn them into results at their borders.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_SUPPORT_ERROR_H
#define CONVERTTOSPIRV_LIB_SUPPORT_ERROR_H

#include "Support/Result.h"

#include <sstream>
#include <stdexcept>

namespace mlir::tospirv {

template <typename... Parts>
std::string concat(const Parts &...parts) {
  std::ostringstream stream;
  (stream << ... << parts);
  return stream.str();
}

/// Returns the text of each of `items`, with `separator` between them.
template <typename Range, typename ToText>
std::string join(const Range &items, const char *separator, ToText toText) {
  std::string text;
  const char *before = "";
  for (const auto &item : items)
    text += concat(std::exchange(before, separator), toText(item));
  return text;
}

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

/// Runs `body`, and returns an exception as a failure.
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
