//===- Result.h - A value or an error message -------------------*- C++ -*-===//
//
// MLIR is built without exceptions, and the code that is shared with the
// runtime cannot use LLVM's `Expected`. So a function that both call returns a
// `Result`.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_SUPPORT_RESULT_H
#define CONVERTTOSPIRV_LIB_SUPPORT_RESULT_H

#include <string>
#include <utility>
#include <variant>

namespace mlir::tospirv {

/// A message for the user, with no leading "error:" and no final period.
struct Failure {
  std::string message;
};

/// Converts to true if it holds a value. `Result<>` only tells of success.
template <typename T = std::monostate>
class [[nodiscard]] Result {
public:
  Result() = default;
  Result(T value) : state(std::move(value)) {}
  Result(Failure failure) : state(std::move(failure)) {}

  explicit operator bool() const { return state.index() == 0; }
  T &operator*() { return std::get<T>(state); }
  T *operator->() { return &std::get<T>(state); }
  const std::string &error() const { return std::get<Failure>(state).message; }

private:
  std::variant<T, Failure> state;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_SUPPORT_RESULT_H
