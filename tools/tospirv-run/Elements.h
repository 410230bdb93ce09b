//===- Elements.h - Single elements as text ---------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_ELEMENTS_H
#define CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_ELEMENTS_H

#include "Bundle/Manifest.h"

#include <charconv>
#include <span>

namespace mlir::tospirv::runtime {

/// Returns the number that is the whole of `text`.
template <typename T>
std::optional<T> parseNumber(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-"))
    text.remove_prefix(1);
  T value{};
  const char *end = text.data() + text.size();
  auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end)
    return std::nullopt;
  return value;
}

/// Appends the element that `text` spells to `bytes`, or fails. A float is
/// rounded to the nearest one of `type`, but not from a finite value to
/// infinity.
void parseElement(std::string_view text, bundle::ElementType type,
                  std::vector<std::byte> &bytes);

/// Returns text from which `parseElement` gives the same value.
std::string printElement(std::span<const std::byte> bytes,
                         bundle::ElementType type);

/// Returns nothing unless `type` is a float type.
std::optional<double> decodeFloat(std::span<const std::byte> bytes,
                                  bundle::ElementType type);

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_ELEMENTS_H
