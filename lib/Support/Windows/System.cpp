//===- System.cpp - Files and libraries on Windows ------------------------===//
//
// Whoever opens a file on Windows says which uses by others it will *share*:
// reading, writing and deleting, which includes renaming. This code shares all
// three, as POSIX does. Most programs do not share deleting, and a file that
// one of them has open cannot be replaced.
//
// `std::filesystem` is not used to make a path absolute: MinGW's takes
// `\\server\share` for a folder on the current drive, and knows of no links.
//
//===----------------------------------------------------------------------===//

#include "Support/System.h"
#include "Support/Error.h"
#include "Support/Files.h"
#include "Support/Windows/Win32.h"

#include <algorithm>
#include <chrono>
#include <random>
#include <thread>
#include <vector>

namespace fs = std::filesystem;
using namespace mlir::tospirv;
using namespace mlir::tospirv::os;

/// Virus scanners and indexers open a file for a moment after it is written. So
/// a file counts as in use only if it is so at this many looks, this far apart.
constexpr unsigned kLooks = 20;
constexpr std::chrono::milliseconds kLookInterval(50);

[[noreturn]] static void failWithLastError(const char *action,
                                           const fs::path &path) {
  std::string reason = describe(GetLastError());
  fail("cannot ", action, " '", toUTF8(path), "': ", reason);
}

fs::path mlir::tospirv::toPath(std::string_view text) {
  std::wstring wide = widen(text);
  if (std::string repaired = narrow(wide); repaired != text)
    fail("the path '", repaired, "' is not UTF-8");
  return wide;
}

std::string mlir::tospirv::toUTF8(const fs::path &path) {
  return narrow(path.native());
}

/// Returns null on failure.
static Handle open(const fs::path &path, DWORD access,
                   DWORD disposition = OPEN_EXISTING,
                   DWORD flags = FILE_ATTRIBUTE_NORMAL) {
  HANDLE handle =
      CreateFileW(path.c_str(), access,
                  FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                  nullptr, disposition, flags, nullptr);
  return {handle == INVALID_HANDLE_VALUE ? nullptr : handle, CloseHandle};
}

/// Opens a file or a directory only to ask about it, which no sharing forbids.
static Handle inspect(const fs::path &path) {
  return open(path, /*access=*/0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
}

static bool hasAttribute(const fs::path &path, DWORD attribute) {
  DWORD attributes = GetFileAttributesW(path.c_str());
  return attributes != INVALID_FILE_ATTRIBUTES && (attributes & attribute);
}

//===----------------------------------------------------------------------===//
// Open files
//===----------------------------------------------------------------------===//

os::File::File(fs::path name, Mode mode) : path(std::move(name)) {
  const char *action = mode == Write ? "write" : "read";
  HANDLE opened = nullptr;
  // Windows has no name of its own for standard input that is redirected.
  if (mode == Read && path.native() == L"/dev/stdin")
    DuplicateHandle(GetCurrentProcess(), GetStdHandle(STD_INPUT_HANDLE),
                    GetCurrentProcess(), &opened, 0, FALSE,
                    DUPLICATE_SAME_ACCESS);
  else if (mode == Write)
    opened = open(path, GENERIC_WRITE, CREATE_ALWAYS).release();
  else
    opened = open(path, GENERIC_READ).release();
  if (!opened) {
    // Windows says only that access is denied.
    DWORD error = GetLastError();
    if (error == ERROR_ACCESS_DENIED &&
        hasAttribute(path, FILE_ATTRIBUTE_DIRECTORY))
      fail("cannot ", action, " '", toUTF8(path), "': it is a directory");
    SetLastError(error);
    failWithLastError(action, path);
  }
  handle = intptr_t(opened);
}

os::File::~File() {
  if (handle != kClosed)
    CloseHandle(HANDLE(handle));
}

uint64_t os::File::getSize() const {
  if (GetFileType(HANDLE(handle)) != FILE_TYPE_DISK)
    fail("cannot read '", toUTF8(path), "': it is not a regular file");
  LARGE_INTEGER size = {};
  if (!GetFileSizeEx(HANDLE(handle), &size))
    failWithLastError("read", path);
  return size.QuadPart;
}

/// Reads at `position`, or, if that is null, where the last read has ended.
static size_t readFrom(HANDLE handle, const fs::path &path,
                       OVERLAPPED *position, std::span<std::byte> bytes) {
  DWORD count = 0;
  // A pipe whose writer has gone, and a position past the end, count as errors.
  if (!ReadFile(handle, bytes.data(),
                DWORD(std::min(bytes.size(), kMaxTransferSize)), &count,
                position) &&
      GetLastError() != ERROR_BROKEN_PIPE && GetLastError() != ERROR_HANDLE_EOF)
    failWithLastError("read", path);
  return count;
}

size_t os::File::read(std::span<std::byte> bytes) {
  return readFrom(HANDLE(handle), path, nullptr, bytes);
}

size_t os::File::readAt(uint64_t offset, std::span<std::byte> bytes) const {
  OVERLAPPED position = {};
  position.Offset = DWORD(offset);
  position.OffsetHigh = DWORD(offset >> 32);
  return readFrom(HANDLE(handle), path, &position, bytes);
}

size_t os::File::write(std::span<const std::byte> bytes) {
  DWORD count = 0;
  if (!WriteFile(HANDLE(handle), bytes.data(),
                 DWORD(std::min(bytes.size(), kMaxTransferSize)), &count,
                 nullptr))
    failWithLastError("write", path);
  return count;
}

void os::File::close() {
  if (!CloseHandle(HANDLE(std::exchange(handle, kClosed))))
    failWithLastError("write", path);
}

//===----------------------------------------------------------------------===//
// Paths
//===----------------------------------------------------------------------===//

static fs::path getFullPath(const fs::path &path) {
  return getText([&](wchar_t *buffer, DWORD capacity) {
    return GetFullPathNameW(path.c_str(), capacity, buffer, nullptr);
  });
}

bool os::isDeviceOrPipe(const fs::path &path) {
  // The full paths of NUL, CON and pipes start with this. To open a pipe would
  // use up a connection to it.
  if (getFullPath(path).native().starts_with(LR"(\\.\)"))
    return true;
  Handle file = inspect(path);
  return file && GetFileType(file.get()) != FILE_TYPE_DISK;
}

/// Returns the path of an open file or directory, with no links in it. It is
/// empty if the file system cannot tell.
static fs::path getFinalPath(HANDLE handle) {
  std::wstring path = getText([&](wchar_t *buffer, DWORD capacity) {
    return GetFinalPathNameByHandleW(handle, buffer, capacity, 0);
  });
  // It comes in a form for long paths, which `std::filesystem` cannot take.
  constexpr std::wstring_view kNetwork = LR"(\\?\UNC\)", kLocal = LR"(\\?\)";
  if (path.starts_with(kNetwork))
    return LR"(\\)" + path.substr(kNetwork.size());
  return path.substr(path.starts_with(kLocal) ? kLocal.size() : 0);
}

fs::path os::resolve(const fs::path &path) {
  fs::path full = getFullPath(path);
  if (full.empty())
    failWithLastError("write", path);
  auto follow = [](const fs::path &start) {
    Handle handle = inspect(start);
    return handle ? getFinalPath(handle.get()) : fs::path();
  };
  if (fs::path file = follow(full); !file.empty())
    return file;
  fs::path directory = follow(full.parent_path());
  return directory.empty() ? full : directory / full.filename();
}

bool os::isStandardStream(const fs::path &path, Stream stream) {
  bool isOutput = stream == Stream::Output;
  if (path.native() == (isOutput ? L"/dev/stdout" : L"/dev/stderr"))
    return true;
  HANDLE handle = GetStdHandle(isOutput ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
  if (GetFileType(handle) != FILE_TYPE_DISK || isDeviceOrPipe(path))
    return false;
  Handle file = inspect(path);
  BY_HANDLE_FILE_INFORMATION named = {}, opened = {};
  return file && GetFileInformationByHandle(file.get(), &named) &&
         GetFileInformationByHandle(handle, &opened) &&
         named.dwVolumeSerialNumber == opened.dwVolumeSerialNumber &&
         named.nFileIndexHigh == opened.nFileIndexHigh &&
         named.nFileIndexLow == opened.nFileIndexLow;
}

void os::checkNotInUse(const fs::path &path) {
  if (hasAttribute(path, FILE_ATTRIBUTE_READONLY))
    fail("cannot write '", toUTF8(path), "': it is read-only");
  for (unsigned look = 1; !open(path, DELETE); ++look) {
    if (GetLastError() == ERROR_FILE_NOT_FOUND)
      return;
    if (GetLastError() != ERROR_SHARING_VIOLATION || look == kLooks)
      failWithLastError("write", path);
    std::this_thread::sleep_for(kLookInterval);
  }
}

/// Gives `to` the access control list of `from`, if that exists and has one.
static void copyPermissions(const fs::path &from, const fs::path &to) {
  DWORD size = 0;
  GetFileSecurityW(from.c_str(), DACL_SECURITY_INFORMATION, nullptr, 0, &size);
  std::vector<std::byte> list(size);
  if (size != 0 && GetFileSecurityW(from.c_str(), DACL_SECURITY_INFORMATION,
                                    list.data(), size, &size))
    SetFileSecurityW(to.c_str(), DACL_SECURITY_INFORMATION, list.data());
}

/// Renames as POSIX does, even over a file that is open. Only NTFS can, from
/// Windows 10 on.
static bool renameOverOpenFile(const fs::path &from, const fs::path &to) {
  // This is `FileRenameInfoEx`, which MinGW 10's headers do not declare.
  constexpr auto kRenameWithFlags = FILE_INFO_BY_HANDLE_CLASS(22);
  auto name = std::as_bytes(std::span(to.native()));
  std::vector<std::byte> request(sizeof(FILE_RENAME_INFO) + name.size());
  auto *head = new (request.data()) FILE_RENAME_INFO{};
  head->Flags =
      FILE_RENAME_FLAG_REPLACE_IF_EXISTS | FILE_RENAME_FLAG_POSIX_SEMANTICS;
  head->FileNameLength = DWORD(name.size());
  std::ranges::copy(name, &request[offsetof(FILE_RENAME_INFO, FileName)]);
  Handle file = open(from, DELETE);
  return file &&
         SetFileInformationByHandle(file.get(), kRenameWithFlags,
                                    request.data(), DWORD(request.size()));
}

void os::replace(const fs::path &from, const fs::path &to) {
  copyPermissions(to, from);
  checkNotInUse(from);
  // The first way is atomic, but only works if nobody has `to` open. The last
  // works on any file system, but first moves the old file aside.
  if (!MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING) &&
      !renameOverOpenFile(from, to) &&
      !ReplaceFileW(to.c_str(), from.c_str(), nullptr,
                    REPLACEFILE_IGNORE_MERGE_ERRORS, nullptr, nullptr))
    failWithLastError("write", to);
}

fs::path os::makeUniqueDirectory(const fs::path &prefix) {
  constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz0123456789";
  std::random_device random;
  for (;;) {
    fs::path path = prefix;
    for (unsigned i = 0; i < 6; ++i)
      path += wchar_t(kLetters[random() % kLetters.size()]);
    if (CreateDirectoryW(path.c_str(), nullptr))
      return path;
    if (DWORD error = GetLastError(); error != ERROR_ALREADY_EXISTS)
      fail("cannot write in '", toUTF8(getFullPath(prefix).parent_path()),
           "': ", describe(error));
  }
}

DirectoryLock::DirectoryLock(const fs::path &path, Mode mode)
    : descriptor(-1) {}

DirectoryLock::~DirectoryLock() = default;

//===----------------------------------------------------------------------===//
// The environment
//===----------------------------------------------------------------------===//

uint64_t os::getMaxFileSize() { return UINT64_MAX; }

// `_wgetenv` would read a copy that the application's changes need not reach.
fs::path os::getVariable(const char *name) {
  return getText([&](wchar_t *buffer, DWORD capacity) {
    return GetEnvironmentVariableW(widen(name).c_str(), buffer, capacity);
  });
}

fs::path os::getUserCacheDirectory() { return getVariable("LOCALAPPDATA"); }

os::Function os::loadFunction(const char *library, const char *function) {
  HMODULE loaded = LoadLibraryExW(widen(library).c_str(), nullptr,
                                  LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
  return loaded ? reinterpret_cast<Function>(GetProcAddress(loaded, function))
                : nullptr;
}
