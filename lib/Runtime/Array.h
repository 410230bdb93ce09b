//===- Array.h - Arrays and their storage -----------------------*- C++ -*-===//
//
// An array is a shape over storage, and storage is a range of a buffer.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_ARRAY_H
#define CONVERTTOSPIRV_LIB_RUNTIME_ARRAY_H

#include "Bundle/Manifest.h"

#include <memory>
#include <span>

namespace mlir::tospirv::runtime {

class Buffer;

using Shape = std::vector<int64_t>;

constexpr uint64_t alignTo(uint64_t value, uint64_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

/// Returns the bytes that kernels may access in an array of `size` bytes.
constexpr uint64_t getPaddedSize(uint64_t size) {
  return alignTo(size == 0 ? 1 : size, bundle::kArrayPadding);
}

struct Storage {
  explicit Storage(uint64_t size, std::shared_ptr<Buffer> buffer = nullptr,
                   uint64_t offset = 0)
      : size(size), buffer(std::move(buffer)), offset(offset) {}

  /// Without padding.
  uint64_t size;
  /// Null until the first commands that use the storage are submitted.
  std::shared_ptr<Buffer> buffer;
  uint64_t offset;
  /// A copy of small contents that spares a `read` the trip to the device, or
  /// empty.
  std::vector<std::byte> hostCopy;
  /// Whether the application has the buffer, and so may write to it unseen.
  bool isExposed = false;
};

/// An array as a schedule sees it.
struct Array {
  uint64_t getByteSize() const;

  std::shared_ptr<Storage> storage;
  Shape shape;
  uint32_t elementSize = 0;
};

/// An array as a caller sees it.
struct TypedArray {
  bundle::ElementType type;
  Array array;
};

/// Returns the product of the sizes, or fails if no array can have them.
uint64_t countElements(std::span<const int64_t> shape);

/// Returns, for example, "2x?xf32".
std::string formatType(std::span<const int64_t> shape,
                       bundle::ElementType type);

/// Fails, saying what was expected, unless these suit `parameter`. Integers of
/// one width suit each other, with or without a sign.
void checkType(const bundle::Parameter &parameter,
               std::span<const int64_t> shape, bundle::ElementType type);

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_ARRAY_H
