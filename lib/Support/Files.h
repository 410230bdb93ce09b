//===- Files.h - File access that throws clear errors -----------*- C++ -*-===//
//
// Each error names the file and the system's reason.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_SUPPORT_FILES_H
#define CONVERTTOSPIRV_LIB_SUPPORT_FILES_H

#include <cstdio>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>

namespace mlir::tospirv {

/// A file that is read from start to end.
class InputFile {
public:
  explicit InputFile(std::filesystem::path path);

  /// Fills as much of `bytes` as the file has left, and returns how much.
  size_t readSome(std::span<std::byte> bytes);
  /// Fills `bytes`, or fails.
  void read(std::span<std::byte> bytes);

private:
  std::filesystem::path path;
  std::unique_ptr<FILE, int (*)(FILE *)> stream;
};

/// Returns a file's contents, or fails if there are more than `maxSize` bytes.
std::string readFile(const std::filesystem::path &path, size_t maxSize);

void writeFile(const std::filesystem::path &path,
               std::initializer_list<std::span<const std::byte>> parts);

inline std::span<const std::byte> asBytes(const std::string &text) {
  return std::as_bytes(std::span(text));
}

/// A new private directory, removed with its contents unless it is kept.
class TemporaryDirectory {
public:
  /// The directory's path is `prefix` and some random letters.
  explicit TemporaryDirectory(const std::filesystem::path &prefix);
  TemporaryDirectory(const TemporaryDirectory &) = delete;
  TemporaryDirectory &operator=(const TemporaryDirectory &) = delete;
  ~TemporaryDirectory();

  const std::filesystem::path &getPath() const { return path; }
  void keep() { kept = true; }

private:
  std::filesystem::path path;
  bool kept = false;
};

/// Waits for, and then holds, an advisory lock on a directory. Readers share
/// it, and a writer has it alone.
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
