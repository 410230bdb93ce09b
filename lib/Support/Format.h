//===- Format.h - Format strings of printf ----------------------*- C++ -*-===//
//
// A program's format string is never handed to a `printf` as it is. It is taken
// apart here, by the compiler and by the runtime alike, and put together again
// from parts that are known to be harmless.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_SUPPORT_FORMAT_H
#define CONVERTTOSPIRV_LIB_SUPPORT_FORMAT_H

#include "Support/Result.h"

#include <string_view>
#include <vector>

namespace mlir::tospirv {

/// The place of one value in a format, such as `%-8ld`.
struct FormatField {
  bool isFloat() const;
  bool isSigned() const { return letter == 'd' || letter == 'i'; }
  std::string str() const;

  /// The conversion specifier: one of `diouxXc`, or of `aAeEfFgG` for a float.
  char letter = 'd';
  /// 8 for the length modifier `hh`, 16 for `h`, 32 for none, and 64 for any
  /// other.
  unsigned bits = 32;
  /// The flags, width and precision, as written.
  std::string style = {};
};

struct Format {
  /// In a bundle, this and two hexadecimal digits stand for one byte of text.
  static constexpr std::string_view kByteEscape = "%=";

  /// Parses a format of C's `printf`, up to its first zero byte. It may not
  /// have fields that take a pointer, or a width or precision of `*`.
  static Result<Format> parse(std::string_view text);
  /// The same for a format in a bundle, which may also have `kByteEscape`.
  static Result<Format> parseEscaped(std::string_view text);

  void append(std::string_view text) { texts.back() += text; }
  void append(FormatField field);
  /// The inverse of `parse`.
  std::string str() const;

  /// The plain text before each field, and after the last.
  std::vector<std::string> texts = {""};
  std::vector<FormatField> fields = {};
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_SUPPORT_FORMAT_H
