//===- Contents.h - Bytes that need not be in memory ------------*- C++ -*-===//
//
// A model's weights may be larger than the memory of the machine that compiles
// it. So the code that hashes, compares and writes them takes them a piece at a
// time, from wherever they are.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_SUPPORT_CONTENTS_H
#define CONVERTTOSPIRV_LIB_SUPPORT_CONTENTS_H

#include "Support/Result.h"

#include <cstdint>
#include <functional>
#include <span>

namespace mlir::tospirv {

/// A sequence of bytes that can be read any number of times. Reading may fail,
/// and the methods that return no `Result` then throw.
class Contents {
public:
  /// Fills its second argument with the bytes from an offset on.
  using Reader = std::function<void(uint64_t, std::span<std::byte>)>;

  /// `bytes` must outlive this and its copies.
  Contents(std::span<const std::byte> bytes = {});
  Contents(uint64_t size, Reader reader)
      : length(size), reader(std::move(reader)) {}
  /// Keeps the file open, so that it may be renamed or removed meanwhile.
  static Contents open(const std::string &path);

  uint64_t size() const { return length; }
  /// Returns `size` bytes from `offset` on. Any that lie past the end are zero.
  Contents slice(uint64_t offset, uint64_t size) const;

  /// The range must lie within the contents.
  void read(uint64_t offset, std::span<std::byte> bytes) const;
  /// Returns at most `size` bytes, from `offset` on.
  std::string readText(uint64_t offset = 0, uint64_t size = UINT64_MAX) const;
  void forEachPiece(
      const std::function<void(std::span<const std::byte>)> &consume) const;

  /// Returns the `Checksum` of all bytes.
  Result<uint32_t> getChecksum() const;
  Result<bool> equals(const Contents &other) const;

private:
  uint64_t length;
  Reader reader;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_SUPPORT_CONTENTS_H
