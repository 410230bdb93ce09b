//===- Contents.cpp - Bytes that need not be in memory --------------------===//

#include "Support/Contents.h"
#include "Support/Checksum.h"
#include "Support/Error.h"

#include <algorithm>
#include <cstring>
#include <fcntl.h>
#include <memory>
#include <sys/stat.h>
#include <unistd.h>
#include <vector>

using namespace mlir::tospirv;

/// A piece of this size stays in a core's cache between being read and being
/// used, and makes the cost of a system call negligible.
constexpr uint64_t kPieceSize = uint64_t(256) << 10;

namespace {
/// A regular file that is read at any offset. It is not mapped, since the pages
/// of a mapping would count as memory of the process, and since a mapped file
/// that shrinks ends the process with a signal.
class OpenFile {
public:
  /// Without `O_NONBLOCK`, opening a pipe would wait for a writer.
  explicit OpenFile(const std::string &path)
      : path(path),
        descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    if (descriptor < 0)
      failWithErrno();
  }
  OpenFile(const OpenFile &) = delete;
  OpenFile &operator=(const OpenFile &) = delete;
  ~OpenFile() { close(descriptor); }

  uint64_t getSize() const {
    struct stat status = {};
    if (fstat(descriptor, &status) != 0)
      failWithErrno();
    if (!S_ISREG(status.st_mode))
      fail("cannot read '", path, "': it is not a regular file");
    return status.st_size;
  }

  void read(uint64_t offset, std::span<std::byte> bytes) const {
    while (!bytes.empty()) {
      ssize_t count = pread(descriptor, bytes.data(), bytes.size(),
                            static_cast<off_t>(offset));
      if (count == 0)
        fail("'", path, "' is cut short");
      if (count < 0 && errno == EINTR)
        continue;
      if (count < 0)
        failWithErrno();
      offset += count;
      bytes = bytes.subspan(count);
    }
  }

private:
  [[noreturn]] void failWithErrno() const {
    fail("cannot read '", path, "': ", std::generic_category().message(errno));
  }

  std::string path;
  int descriptor;
};
} // namespace

Contents::Contents(std::span<const std::byte> bytes)
    : Contents(bytes.size(), [bytes](uint64_t at, std::span<std::byte> piece) {
        std::ranges::copy(bytes.subspan(at, piece.size()), piece.begin());
      }) {}

Contents Contents::open(const std::string &path) {
  auto file = std::make_shared<OpenFile>(path);
  return {file->getSize(), [file](uint64_t at, std::span<std::byte> piece) {
            file->read(at, piece);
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
