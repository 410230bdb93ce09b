//===- Array.cpp - Arrays and their storage -------------------------------===//

#include "Runtime/Array.h"
#include "Support/Error.h"

#include <algorithm>

using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

uint64_t Array::getByteSize() const {
  return countElements(shape) * elementSize;
}

uint64_t runtime::countElements(std::span<const int64_t> shape) {
  int64_t count = 1;
  for (int64_t size : shape) {
    if (size < 0 || size > bundle::kMaxElements)
      fail("an array has the size ", size, ", which is not from 0 to ",
           bundle::kMaxElements);
    // Saturate, and fail only at the end, since a later size may be 0.
    count = std::min(count * size, bundle::kMaxElements + 1);
  }
  if (count > bundle::kMaxElements)
    fail("an array of shape ", join(shape, "x", std::identity()),
         " is over the limit of ", bundle::kMaxElements, " elements");
  return count;
}

std::string runtime::formatType(std::span<const int64_t> shape,
                                bundle::ElementType type) {
  std::string text;
  for (int64_t size : shape)
    text += size == bundle::kDynamicSize ? "?x" : concat(size, "x");
  return text.append(stringify(type));
}

void runtime::checkType(const bundle::Parameter &parameter,
                        std::span<const int64_t> shape,
                        bundle::ElementType type) {
  auto matches = [](int64_t expected, int64_t actual) {
    return expected == bundle::kDynamicSize || expected == actual;
  };
  if (getSignless(type) != getSignless(parameter.type) ||
      !std::ranges::equal(parameter.shape, shape, matches))
    fail("expected ", formatType(parameter.shape, parameter.type), ", found ",
         formatType(shape, type));
}
