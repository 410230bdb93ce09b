//===- Files.h - File access that throws clear errors -----------*- C++ -*-===//
//
// Each error names the file and the system's reason.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_SUPPORT_FILES_H
#define CONVERTTOSPIRV_LIB_SUPPORT_FILES_H

#include "Support/System.h"

#include <algorithm>
#include <filesystem>
#include <initializer_list>
#include <span>
#include <string>

namespace mlir::tospirv {

/// A file that is read from start to end.
class InputFile {
public:
  explicit InputFile(std::filesystem::path path);

  /// Fills as much of `bytes` as the file has left, and returns how much.
  size_t readSome(std::span<std::byte> bytes);
  /// Fills `bytes`, or fails if the file ends first.
  void read(std::span<std::byte> bytes);

private:
  os::File file;
};

/// A file that is written from start to end. It is whole only after `close`.
class OutputFile {
public:
  explicit OutputFile(std::filesystem::path path);

  void write(std::span<const std::byte> bytes);
  /// A full disk may show only here.
  void close();

private:
  os::File file;
};

/// Returns a file's contents, or fails if there are more than `maxSize` bytes.
std::string readFile(const std::filesystem::path &path, size_t maxSize);

/// Writes `parts` one after another. A failure may leave the file half written;
/// Outputs.h has a way that does not.
void writeFile(const std::filesystem::path &path,
               std::initializer_list<std::span<const std::byte>> parts);

inline std::span<const std::byte> asBytes(const std::string &text) {
  return std::as_bytes(std::span(text));
}

/// Copies `from` to the start of `to`. On spans, `std::ranges::copy` may be a
/// loop over single bytes, which is many times slower.
inline void copyBytes(std::span<const std::byte> from,
                      std::span<std::byte> to) {
  std::copy_n(from.data(), from.size(), to.data());
}

/// A new directory that only this user can enter; on Windows, it inherits its
/// parent's permissions. The destructor removes it with its contents, unless
/// `keep` has been called.
class TemporaryDirectory {
public:
  /// The directory's path is `prefix` and some random letters.
  explicit TemporaryDirectory(const std::filesystem::path &prefix);
  TemporaryDirectory(const TemporaryDirectory &) = delete;
  TemporaryDirectory &operator=(const TemporaryDirectory &) = delete;
  ~TemporaryDirectory();

  const std::filesystem::path &getPath() const { return path; }
  void keep() { kept = true; }

  /// Removes the one at `path` if it has not changed for an hour. No write
  /// takes that long, so its process has been killed.
  static void removeIfAbandoned(const std::filesystem::path &path);

private:
  std::filesystem::path path;
  bool kept = false;
};

/// An advisory lock (`flock`) on a directory. The constructor waits for it and
/// the destructor releases it. Any number of readers can hold it at once, or
/// one writer.
///
/// Windows cannot lock a directory, and there this does nothing. A reader must
/// rely on checksums to notice a writer.
class DirectoryLock {
public:
  enum Mode : bool { Read, Write };

  DirectoryLock(const std::filesystem::path &path, Mode mode);
  DirectoryLock(const DirectoryLock &) = delete;
  DirectoryLock &operator=(const DirectoryLock &) = delete;
  ~DirectoryLock();

private:
  int descriptor;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_SUPPORT_FILES_H
