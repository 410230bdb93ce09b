//===- Text.h - Building strings without LLVM -------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_SUPPORT_TEXT_H
#define CONVERTTOSPIRV_LIB_SUPPORT_TEXT_H

#include <sstream>
#include <string>
#include <utility>

namespace mlir::tospirv {

/// Returns `parts` one after another, each as `operator<<` prints it.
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

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_SUPPORT_TEXT_H
