//===- System.cpp - Files and libraries on Linux, Android and macOS -------===//

#include "Support/System.h"
#include "Support/Error.h"
#include "Support/Files.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

namespace fs = std::filesystem;
using namespace mlir::tospirv;

/// The longest chain of symbolic links that is followed, as in Linux.
constexpr unsigned kMaxLinks = 40;

[[noreturn]] static void failWithErrno(const char *action,
                                       const fs::path &path) {
  std::string reason = std::generic_category().message(errno);
  fail("cannot ", action, " '", path.native(), "': ", reason);
}

/// Repeats a system call for as long as signals interrupt it, and returns its
/// result, which must not be an error.
template <typename Call>
static auto check(const char *action, const fs::path &path, Call call) {
  for (;;) {
    if (auto result = call(); result >= 0)
      return result;
    if (errno != EINTR)
      failWithErrno(action, path);
  }
}

fs::path mlir::tospirv::toPath(std::string_view text) { return text; }

std::string mlir::tospirv::toUTF8(const fs::path &path) { return path; }

//===----------------------------------------------------------------------===//
// Open files
//===----------------------------------------------------------------------===//

os::File::File(fs::path name, Mode mode) : path(std::move(name)) {
  int flags = mode == Write    ? O_WRONLY | O_CREAT | O_TRUNC
              : mode == ReadAt ? O_RDONLY | O_NONBLOCK
                               : O_RDONLY;
  handle = check(mode == Write ? "write" : "read", path,
                 [&] { return open(path.c_str(), flags | O_CLOEXEC, 0666); });
}

os::File::~File() {
  if (handle != kClosed)
    ::close(int(handle));
}

uint64_t os::File::getSize() const {
  struct stat status = {};
  check("read", path, [&] { return fstat(int(handle), &status); });
  if (!S_ISREG(status.st_mode))
    fail("cannot read '", path.native(), "': it is not a regular file");
  return status.st_size;
}

size_t os::File::read(std::span<std::byte> bytes) {
  size_t size = std::min(bytes.size(), kMaxTransferSize);
  return check("read", path,
               [&] { return ::read(int(handle), bytes.data(), size); });
}

size_t os::File::readAt(uint64_t offset, std::span<std::byte> bytes) const {
  size_t size = std::min(bytes.size(), kMaxTransferSize);
  return check("read", path, [&] {
    return pread(int(handle), bytes.data(), size, off_t(offset));
  });
}

size_t os::File::write(std::span<const std::byte> bytes) {
  size_t size = std::min(bytes.size(), kMaxTransferSize);
  return check("write", path,
               [&] { return ::write(int(handle), bytes.data(), size); });
}

void os::File::close() {
  if (::close(int(std::exchange(handle, kClosed))) != 0)
    failWithErrno("write", path);
}

//===----------------------------------------------------------------------===//
// Paths
//===----------------------------------------------------------------------===//

bool os::isStandardStream(const fs::path &path, Stream stream) {
  struct stat named = {}, opened = {};
  return stat(path.c_str(), &named) == 0 &&
         fstat(stream == Stream::Output ? STDOUT_FILENO : STDERR_FILENO,
               &opened) == 0 &&
         named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

bool os::isDeviceOrPipe(const fs::path &path) {
  std::error_code ignored;
  return fs::is_other(path, ignored);
}

// `weakly_canonical` alone would not follow a link whose target does not exist.
fs::path os::resolve(const fs::path &path) {
  fs::path resolved = path.is_absolute() ? path : fs::current_path() / path;
  std::error_code error;
  for (unsigned count = 0; count < kMaxLinks && !error; ++count) {
    resolved = fs::weakly_canonical(resolved, error);
    if (!error && !fs::is_symlink(resolved))
      return resolved;
    if (!error)
      resolved = resolved.parent_path() / fs::read_symlink(resolved);
  }
  fail("cannot write '", path.native(), "': ",
       error ? error.message() : "it has too many levels of symbolic links");
}

// To have a file open is no claim on its name.
void os::checkNotInUse(const fs::path &path) {}

void os::replace(const fs::path &from, const fs::path &to) {
  if (fs::exists(to))
    fs::permissions(from, fs::status(to).permissions());
  check("write", to, [&] { return std::rename(from.c_str(), to.c_str()); });
}

fs::path os::makeUniqueDirectory(const fs::path &prefix) {
  std::string pattern = prefix.native() + "XXXXXX";
  if (!mkdtemp(pattern.data()))
    failWithErrno("write in", fs::absolute(prefix).parent_path());
  return pattern;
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

//===----------------------------------------------------------------------===//
// The environment
//===----------------------------------------------------------------------===//

uint64_t os::getMaxFileSize() {
  rlimit limit = {};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

fs::path os::getVariable(const char *name) {
  const char *value = std::getenv(name);
  return value ? value : "";
}

fs::path os::getUserCacheDirectory() {
#if defined(__ANDROID__)
  // Each application has a folder of its own, which only it can name.
  return {};
#elif defined(__APPLE__)
  return getVariable("HOME") / "Library/Caches";
#else
  fs::path chosen = getVariable("XDG_CACHE_HOME");
  return chosen.is_absolute() ? chosen : getVariable("HOME") / ".cache";
#endif
}

os::Function os::loadFunction(const char *library, const char *function) {
  void *loaded = dlopen(library, RTLD_NOW | RTLD_LOCAL);
  return loaded ? reinterpret_cast<Function>(dlsym(loaded, function)) : nullptr;
}
