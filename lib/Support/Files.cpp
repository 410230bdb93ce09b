//===- Files.cpp - File access that throws clear errors -------------------===//

#include "Support/Files.h"
#include "Support/Error.h"

#include <cerrno>
#include <cstdlib>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace fs = std::filesystem;
using namespace mlir::tospirv;

/// A pipe has no size to ask for, so `readFile` reads pieces of this size.
constexpr size_t kReadChunkSize = size_t(1) << 16;

[[noreturn]] static void failWithErrno(const char *action,
                                       const fs::path &path) {
  std::string reason = std::generic_category().message(errno);
  fail("cannot ", action, " '", path.string(), "': ", reason);
}

InputFile::InputFile(fs::path path)
    : path(std::move(path)), stream(fopen(this->path.c_str(), "rb"), fclose) {
  if (!stream)
    failWithErrno("read", this->path);
}

size_t InputFile::readSome(std::span<std::byte> bytes) {
  if (bytes.empty())
    return 0;
  size_t count = fread(bytes.data(), 1, bytes.size(), stream.get());
  if (ferror(stream.get()))
    failWithErrno("read", path);
  return count;
}

void InputFile::read(std::span<std::byte> bytes) {
  if (readSome(bytes) != bytes.size())
    fail("'", path.string(), "' is cut short");
}

OutputFile::OutputFile(fs::path path)
    : path(std::move(path)), stream(fopen(this->path.c_str(), "wb"), fclose) {
  if (!stream)
    failWithErrno("write", this->path);
}

void OutputFile::write(std::span<const std::byte> bytes) {
  if (!bytes.empty() &&
      fwrite(bytes.data(), bytes.size(), 1, stream.get()) != 1)
    failWithErrno("write", path);
}

void OutputFile::close() {
  if (fclose(stream.release()) != 0)
    failWithErrno("write", path);
}

std::string mlir::tospirv::readFile(const fs::path &path, size_t maxSize) {
  InputFile file(path);
  std::string contents;
  std::string chunk(kReadChunkSize, '\0');
  while (size_t n = file.readSome(std::as_writable_bytes(std::span(chunk)))) {
    if (contents.size() + n > maxSize)
      fail("'", path.string(), "' is over the limit of ", maxSize, " bytes");
    contents.append(chunk, 0, n);
  }
  return contents;
}

void mlir::tospirv::writeFile(
    const fs::path &path,
    std::initializer_list<std::span<const std::byte>> parts) {
  OutputFile file(path);
  for (std::span<const std::byte> part : parts)
    file.write(part);
  file.close();
}

TemporaryDirectory::TemporaryDirectory(const fs::path &prefix) {
  std::string pattern = prefix.string() + "XXXXXX";
  if (!mkdtemp(pattern.data()))
    failWithErrno("write in", fs::absolute(prefix).parent_path());
  path = pattern;
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  if (!kept)
    fs::remove_all(path, ignored);
}

DirectoryLock::DirectoryLock(const fs::path &path, Mode mode)
    : descriptor(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  // Opening a directory takes the right to list it, which a reader may lack and
  // still be allowed to read the files. So a reader goes on without the lock.
  // If the directory is missing, opening the first file will say so.
  if (descriptor < 0 && mode == Write)
    failWithErrno("read", path);
  // Other errors are ignored: a file system without locks can still serve one
  // process at a time.
  while (flock(descriptor, mode == Write ? LOCK_EX : LOCK_SH) != 0 &&
         errno == EINTR) {
  }
}

DirectoryLock::~DirectoryLock() {
  if (descriptor < 0)
    return;
  // A process that the application has forked shares the lock, and would keep
  // it after this descriptor is closed.
  flock(descriptor, LOCK_UN);
  close(descriptor);
}
