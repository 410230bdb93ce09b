//===- Array.h - Arrays and their storage -----------------------*- C++ -*-===//
//
// An *array* is a shape and an element size, and refers to *storage*, which is
// its bytes. A reshape makes a second array with the same storage. Storage is
// created with only a size, and gets *memory*, a range of a Vulkan buffer, once
// the commands that use it are known (see Heap.h).
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_ARRAY_H
#define CONVERTTOSPIRV_LIB_RUNTIME_ARRAY_H

#include "Bundle/Manifest.h"

#include <memory>
#include <span>

namespace mlir::tospirv::runtime {

struct Memory;
struct Outcome;

using Shape = std::vector<int64_t>;

constexpr uint64_t alignTo(uint64_t value, uint64_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

/// Returns the bytes that kernels may access in an array of `size` bytes.
constexpr uint64_t getPaddedSize(uint64_t size) {
  return alignTo(size == 0 ? 1 : size, bundle::kArrayPadding);
}

struct Storage {
  explicit Storage(uint64_t size, std::shared_ptr<Memory> memory = nullptr)
      : size(size), memory(std::move(memory)) {}

  /// In bytes, without the padding that `getPaddedSize` adds.
  uint64_t size;
  /// Null until the first commands that use the storage are submitted.
  std::shared_ptr<Memory> memory;
  /// The contents, if they are small and the host knows them; otherwise empty.
  /// With it, a `read` step need not wait for the device. Any command that
  /// writes to the storage clears it.
  std::vector<std::byte> hostCopy;
  /// Whether the application has the `VkBuffer`. It could then use it without
  /// the runtime's knowledge, so there is no host copy, and every access goes
  /// through the queue.
  bool isExposed = false;
  /// Its index in the last batch of a call that used it.
  size_t lastEntry = 0;
  /// Set by any command that writes to it.
  bool isModified = false;
  /// The call whose result this is, and the last to have it as a mutable
  /// argument. Either may be null.
  std::shared_ptr<const Outcome> origin, updater;
};

using StorageRef = std::shared_ptr<Storage>;

/// An array as a schedule sees it: only the size of its elements matters.
struct Array {
  uint64_t getByteSize() const;

  std::shared_ptr<Storage> storage;
  Shape shape;
  uint32_t elementSize = 0;
};

/// An array as a caller sees it, with the type of its elements.
struct TypedArray {
  bundle::ElementType type;
  Array array;
  /// As an argument: whether the caller will not read it again, so that the
  /// call may overwrite its storage, and return that as a result.
  bool isGivenUp = false;
};

/// Returns the product of the sizes. Fails if one is negative, or if one or the
/// product is above `bundle::kMaxElements`.
uint64_t countElements(std::span<const int64_t> shape);

/// Returns, for example, "2x?xf32".
std::string formatType(std::span<const int64_t> shape,
                       bundle::ElementType type);

/// Fails, saying what was expected, unless an array of `shape` and `type` can
/// be passed as `parameter`. The signedness of integers need not match.
void checkType(const bundle::Parameter &parameter,
               std::span<const int64_t> shape, bundle::ElementType type);

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_ARRAY_H
