//===- Contents.cpp - Bytes that need not be in memory --------------------===//

#include "Support/Contents.h"
#include "Support/Checksum.h"
#include "Support/Error.h"
#include "Support/Files.h"
#include "Support/System.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <vector>

using namespace mlir::tospirv;

/// A piece of this size stays in a core's cache between being read and being
/// used, and makes the cost of a system call negligible.
constexpr uint64_t kPieceSize = uint64_t(256) << 10;

Contents::Contents(std::span<const std::byte> bytes)
    : Contents(bytes.size(), [bytes](uint64_t at, std::span<std::byte> piece) {
        copyBytes(bytes.subspan(at, piece.size()), piece);
      }) {}

// The file is not mapped, since the pages of a mapping would count as memory of
// the process, and since a mapped file that shrinks ends the process with a
// signal.
Contents Contents::open(const std::string &path) {
  auto file = std::make_shared<os::File>(toPath(path), os::File::ReadAt);
  return {file->getSize(), [file](uint64_t at, std::span<std::byte> piece) {
            while (!piece.empty()) {
              size_t count = file->readAt(at, piece);
              if (count == 0)
                fail("'", toUTF8(file->getPath()), "' is cut short");
              at += count;
              piece = piece.subspan(count);
            }
          }};
}

Contents Contents::slice(uint64_t offset, uint64_t size) const {
  return {size,
          [whole = *this, offset](uint64_t at, std::span<std::byte> piece) {
            uint64_t start = std::min(offset + at, whole.size());
            uint64_t inside =
                std::min<uint64_t>(piece.size(), whole.size() - start);
            whole.read(start, piece.first(inside));
            std::ranges::fill(piece.subspan(inside), std::byte());
          }};
}

void Contents::read(uint64_t offset, std::span<std::byte> bytes) const {
  reader(offset, bytes);
}

std::string Contents::readText(uint64_t offset, uint64_t size) const {
  std::string text(std::min(size, length - offset), '\0');
  read(offset, std::as_writable_bytes(std::span(text)));
  return text;
}

void Contents::forEachPiece(
    const std::function<void(std::span<const std::byte>)> &consume) const {
  std::vector<std::byte> piece;
  for (uint64_t done = 0; done < length; done += piece.size()) {
    piece.resize(std::min(kPieceSize, length - done));
    read(done, piece);
    consume(piece);
  }
}

Result<uint32_t> Contents::getChecksum() const {
  return capture([&] {
    Checksum checksum;
    forEachPiece(
        [&](std::span<const std::byte> piece) { checksum.add(piece); });
    return checksum.get();
  });
}

Result<bool> Contents::equals(const Contents &other) const {
  return capture([&] {
    if (length != other.length)
      return false;
    bool isEqual = true;
    uint64_t done = 0;
    std::vector<std::byte> theirs;
    forEachPiece([&](std::span<const std::byte> piece) {
      theirs.resize(piece.size());
      other.read(done, theirs);
      done += piece.size();
      isEqual &= std::memcmp(piece.data(), theirs.data(), piece.size()) == 0;
    });
    return isEqual;
  });
}
