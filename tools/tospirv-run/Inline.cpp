//===- Inline.cpp - Arrays as text ----------------------------------------===//
//
// The inline form of an array is a type, `=` and values: `2x2xf32=1,2,3,4`. The
// values may also be written as Python and NumPy print them, so that they can
// be pasted. A printed array reads back with the same values.
//
//===----------------------------------------------------------------------===//

#include "Elements.h"
#include "HostArray.h"
#include "Support/Error.h"

#include <algorithm>
#include <cstring>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;
using bundle::ElementType;

/// One value can fill an array of any shape, so a slip of the finger could
/// otherwise ask for more memory than there is.
constexpr uint64_t kMaxInlineSize = uint64_t(1) << 30;
/// The parser recurses at each bracket. This is as many dimensions as the
/// compiler allows.
constexpr size_t kMaxNesting = 64;
constexpr std::string_view kSpaces = " \t\r\n";

namespace {
/// Elements with commas or spaces between them, and perhaps in nested brackets:
/// `1,2,3`, `[[1, 2], [3, 4]]` or `[1 2][3 4]`.
class Values {
public:
  Values(std::string_view text, ElementType type) : rest(text), type(type) {
    hasBrackets = peek() == '[';
    shape = parseList(/*depth=*/0);
    if (!rest.empty())
      fail("a ']' has no '[' before it");
    // The text was parsed as the inside of a list, since the outermost brackets
    // may be left out. If they were there, that made one list too many.
    if (hasBrackets && shape.front() == 1)
      shape.erase(shape.begin());
  }

  std::vector<std::byte> bytes;
  /// The shape that the brackets give. Without brackets, it is the count of
  /// values.
  Shape shape;
  bool hasBrackets;

private:
  /// Skips spaces. Returns the next character, or zero at the end.
  char peek() {
    rest.remove_prefix(std::min(rest.find_first_not_of(kSpaces), rest.size()));
    return rest.empty() ? '\0' : rest.front();
  }

  bool consume(char token) {
    bool isNext = peek() == token;
    rest.remove_prefix(isNext ? 1 : 0);
    return isNext;
  }

  void parseWord() {
    // With a space as a separator, `1 -2j` could be one complex number or two.
    // So only commas separate complex numbers.
    bool isComplex = getPartType(type) != type;
    std::string word(
        rest.substr(0, rest.find_first_of(isComplex ? ",[]" : ",[] \t\r\n")));
    rest.remove_prefix(word.size());
    if (word.empty())
      fail("a value is missing before a comma");
    std::erase_if(word,
                  [](char c) { return kSpaces.find(c) != std::string::npos; });
    parseElement(word, type, bytes);
  }

  /// Returns the shape of an element or of a list in brackets.
  Shape parseItem(size_t depth) {
    if (!consume('[')) {
      parseWord();
      return {};
    }
    if (depth == kMaxNesting)
      fail("brackets are nested more than ", kMaxNesting, " deep");
    Shape list = parseList(depth + 1);
    if (!consume(']'))
      fail("a '[' is never closed");
    return list;
  }

  /// Parses items up to a `]` or the end, and returns the shape of their list.
  Shape parseList(size_t depth) {
    Shape item;
    int64_t count = 0;
    for (; peek() != ']' && !rest.empty(); ++count) {
      Shape next = parseItem(depth);
      if (count != 0 && next != item)
        fail("the lists in brackets differ in length or depth");
      item = std::move(next);
      consume(',');
    }
    item.insert(item.begin(), count);
    return item;
  }

  std::string_view rest;
  ElementType type;
};
} // namespace

static HostArray parseType(std::string_view text) {
  HostArray array;
  for (std::string_view rest = text;;) {
    if (std::optional<ElementType> type = bundle::symbolizeElementType(rest)) {
      array.type = *type;
      return array;
    }
    size_t x = rest.find('x');
    auto size = parseNumber<int64_t>(rest.substr(0, x));
    if (!size || x == std::string_view::npos)
      fail("'", text, "' is not a type such as 2x3xf32 or index");
    array.shape.push_back(*size);
    rest.remove_prefix(x + 1);
  }
}

/// Returns an array of `shape` with `values`. A single value without brackets
/// is repeated to fill it.
static HostArray fill(ElementType type, const Shape &shape,
                      const Values &values) {
  size_t size = getElementSize(type), given = values.bytes.size() / size;
  uint64_t count = countElements(shape);
  if (count * size > kMaxInlineSize)
    fail("an inline array may have at most ", kMaxInlineSize, " bytes");
  if (values.shape.size() > 1 && values.shape != shape)
    fail("the brackets hold ", formatType(values.shape, type), ", not ",
         formatType(shape, type));
  if (given != count && (given != 1 || values.hasBrackets))
    fail("expected ", count, " values, ",
         values.hasBrackets ? "" : "or one for all, ", "but found ", given);

  HostArray array{type, shape, std::vector<std::byte>(count * size)};
  for (size_t i = 0; i < count; ++i)
    memcpy(&array.bytes[i * size], &values.bytes[i % given * size], size);
  return array;
}

HostArray runtime::parseInline(std::string_view text) {
  size_t equals = text.find('=');
  if (equals == std::string_view::npos)
    fail("expected a type, '=' and values");
  HostArray array = parseType(text.substr(0, equals));
  return fill(array.type, array.shape,
              Values(text.substr(equals + 1), array.type));
}

HostArray runtime::parseUntyped(std::string_view text,
                                const bundle::Parameter &parameter) {
  Values values(text, parameter.type);
  if (!values.hasBrackets &&
      std::ranges::count(parameter.shape, bundle::kDynamicSize) == 0)
    return fill(parameter.type, parameter.shape, values);
  return {parameter.type, std::move(values.shape), std::move(values.bytes)};
}

std::string runtime::printInline(const HostArray &array, size_t maxElements) {
  std::string text = formatType(array.shape, array.type) + "=";
  size_t size = getElementSize(array.type);
  for (size_t i = 0; i < array.bytes.size() / size; ++i) {
    if (i == maxElements)
      return text + ",...";
    text.append(i == 0 ? "" : ",")
        .append(printElement({&array.bytes[i * size], size}, array.type));
  }
  return text;
}
