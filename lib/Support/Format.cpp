//===- Format.cpp - Format strings of printf ------------------------------===//

#include "Support/Format.h"

#include "Support/Error.h"

#include <algorithm>
#include <charconv>

using namespace mlir::tospirv;

/// A width or a precision may have this many digits. That bounds the text which
/// one value can become.
constexpr size_t kMaxDigits = 3;

constexpr std::string_view kIntegerLetters = "diouxXc";
constexpr std::string_view kFloatLetters = "aAeEfFgG";

bool FormatField::isFloat() const {
  return kFloatLetters.find(letter) != std::string_view::npos;
}

std::string FormatField::str() const {
  const char *length = bits == 8 ? "hh" : bits == 16 ? "h" : "";
  return concat('%', style, bits == 64 ? "l" : length, letter);
}

void Format::append(FormatField field) {
  fields.push_back(std::move(field));
  texts.emplace_back();
}

std::string Format::str() const {
  std::string result;
  for (size_t i = 0; i < texts.size(); ++i) {
    for (char character : texts[i])
      result.append(character == '%' ? 2 : 1, character);
    if (i < fields.size())
      result += fields[i].str();
  }
  return result;
}

/// Removes the longest prefix of `text` that is made of `characters`, and
/// returns it.
static std::string_view take(std::string_view &text,
                             std::string_view characters) {
  std::string_view prefix = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(prefix.size());
  return prefix;
}

/// Removes the field that `text` starts with, and returns it.
static FormatField takeField(std::string_view &text) {
  std::string_view start = text;
  text.remove_prefix(1);
  take(text, "-+ #0");
  size_t digits = take(text, "0123456789").size();
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    digits = std::max(digits, take(text, "0123456789").size());
  }
  FormatField field;
  field.style = start.substr(1, start.size() - text.size() - 1);
  std::string_view length = take(text, "hljztL");
  field.bits = length.empty()   ? 32
               : length == "hh" ? 8
               : length == "h"  ? 16
                                : 64;
  if (text.empty())
    fail("the format ends inside the field '", start,
         "'; write a percent sign as '%%'");
  field.letter = text.front();
  text.remove_prefix(1);

  std::string_view written = start.substr(0, start.size() - text.size());
  if (!field.isFloat() &&
      kIntegerLetters.find(field.letter) == std::string_view::npos)
    fail("the format has the field '", written,
         "'; a field must end in one of '", kIntegerLetters, kFloatLetters,
         "', and state its width in digits");
  if (digits > kMaxDigits)
    fail("the width or precision of the field '", written, "' has more than ",
         kMaxDigits, " digits");
  // C has no short floats, and would take `%lc` for a wide character.
  if (field.letter == 'c' || (field.isFloat() && field.bits < 32))
    field.bits = 32;
  return field;
}

/// Removes the escape of a byte that `text` starts with, and returns the byte.
static char takeByte(std::string_view &text) {
  std::string_view digits = text.substr(Format::kByteEscape.size(), 2);
  uint8_t byte = 0;
  const char *first = std::to_address(digits.begin());
  if (std::from_chars(first, first + digits.size(), byte, 16).ptr - first != 2)
    fail("the format needs two hexadecimal digits after '", Format::kByteEscape,
         "'");
  text.remove_prefix(Format::kByteEscape.size() + 2);
  return static_cast<char>(byte);
}

static Format parseFormat(std::string_view text, bool hasEscapes) {
  Format format;
  for (text = text.substr(0, text.find('\0')); !text.empty();) {
    if (hasEscapes && text.starts_with(Format::kByteEscape)) {
      format.texts.back() += takeByte(text);
    } else if (text.starts_with('%') && !text.starts_with("%%")) {
      format.append(takeField(text));
    } else {
      format.append(text.substr(0, 1));
      text.remove_prefix(text.starts_with('%') ? 2 : 1);
    }
  }
  return format;
}

Result<Format> Format::parse(std::string_view text) {
  return capture([&] { return parseFormat(text, /*hasEscapes=*/false); });
}

Result<Format> Format::parseEscaped(std::string_view text) {
  return capture([&] { return parseFormat(text, /*hasEscapes=*/true); });
}
