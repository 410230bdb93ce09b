//===- System.h - Files and libraries of the operating system ---*- C++ -*-===//
//
// What standard C++ lacks, or does differently on Windows. Posix/System.cpp
// implements it for Linux, Android and macOS, and Windows/System.cpp for
// Windows. Files.h, Contents.h and Outputs.h build on it.
//
// A path in a `std::string` is UTF-8. On Windows, the conversions of
// `std::filesystem::path` may take it to be in the process's code page instead,
// which a library cannot choose. So convert with `toPath` and `toUTF8`.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_SUPPORT_SYSTEM_H
#define CONVERTTOSPIRV_LIB_SUPPORT_SYSTEM_H

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <utility>

namespace mlir::tospirv {

/// On Windows, fails unless `text` is UTF-8. Elsewhere a path is any bytes.
std::filesystem::path toPath(std::string_view text);
std::string toUTF8(const std::filesystem::path &path);

namespace os {

/// The most bytes that are given to one system call, or to one call of the C
/// library. Windows and macOS count them in 32 bits.
constexpr size_t kMaxTransferSize = size_t(1) << 30;

/// An open file, without a buffer. Others may rename, replace or remove it
/// meanwhile, and child processes do not inherit it. Each error names the file
/// and the system's reason.
class File {
public:
  enum Mode : uint8_t {
    /// For `read`. It may also be a pipe or a device.
    Read,
    /// For `getSize` and `readAt`. Opening never waits, as for a pipe's writer.
    ReadAt,
    /// For `write`. The file is created, or else emptied.
    Write,
  };

  File(std::filesystem::path path, Mode mode);
  File(File &&other) noexcept
      : path(std::move(other.path)),
        handle(std::exchange(other.handle, kClosed)) {}
  ~File();

  const std::filesystem::path &getPath() const { return path; }
  /// Fails unless this is a regular file.
  uint64_t getSize() const;

  /// These transfer a start of `bytes`, and return its size. A read returns 0
  /// only at the end of the file. Threads may call `readAt` at the same time.
  size_t read(std::span<std::byte> bytes);
  size_t readAt(uint64_t offset, std::span<std::byte> bytes) const;
  size_t write(std::span<const std::byte> bytes);
  /// Some file systems report a failed write only here.
  void close();

private:
  static constexpr intptr_t kClosed = -1;

  std::filesystem::path path;
  /// A file descriptor, or a `HANDLE`.
  intptr_t handle = kClosed;
};

enum class Stream : uint8_t { Output, Error };

/// Whether `path` is `/dev/stdout` or `/dev/stderr`, whichever `stream` is, or
/// the file to which that has been redirected.
bool isStandardStream(const std::filesystem::path &path, Stream stream);
bool isDeviceOrPipe(const std::filesystem::path &path);

/// Returns the absolute path that writing to `path` would reach, with symbolic
/// links followed. The file need not exist.
std::filesystem::path resolve(const std::filesystem::path &path);

/// Fails if the system would not let `replace` replace `path` at present.
void checkNotInUse(const std::filesystem::path &path);
/// Renames the file `from` to `to`, both absolute. If there is a file already,
/// its permissions carry over, and those who have it open go on reading it.
void replace(const std::filesystem::path &from,
             const std::filesystem::path &to);

/// Makes a directory whose path is `prefix` and six random letters.
std::filesystem::path makeUniqueDirectory(const std::filesystem::path &prefix);

/// Returns the size past which a write to a file would end the process.
uint64_t getMaxFileSize();

/// Returns the value of an environment variable, which is empty if it is unset.
std::filesystem::path getVariable(const char *name);
/// Returns the folder for the caches of all the user's applications. If the
/// environment does not tell it, the path is relative or empty.
std::filesystem::path getUserCacheDirectory();

/// Loads a shared library for good, and returns the address of `function` in
/// it, or null if either is missing. On Windows, neither the working directory
/// nor PATH is searched: a DLL there may be a stranger's.
using Function = void (*)();
Function loadFunction(const char *library, const char *function);

} // namespace os
} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_SUPPORT_SYSTEM_H
