//===- Files.cpp - File access that throws clear errors -------------------===//

#include "Support/Files.h"
#include "Support/Error.h"

namespace fs = std::filesystem;
using namespace mlir::tospirv;

/// A pipe has no size to ask for, so `readFile` reads pieces of this size.
constexpr size_t kReadChunkSize = size_t(1) << 16;

InputFile::InputFile(fs::path path) : file(std::move(path), os::File::Read) {}

size_t InputFile::readSome(std::span<std::byte> bytes) {
  size_t done = 0;
  while (done < bytes.size()) {
    size_t count = file.read(bytes.subspan(done));
    if (count == 0)
      break;
    done += count;
  }
  return done;
}

void InputFile::read(std::span<std::byte> bytes) {
  if (readSome(bytes) != bytes.size())
    fail("'", toUTF8(file.getPath()), "' is cut short");
}

OutputFile::OutputFile(fs::path path)
    : file(std::move(path), os::File::Write) {}

void OutputFile::write(std::span<const std::byte> bytes) {
  while (!bytes.empty())
    bytes = bytes.subspan(file.write(bytes));
}

void OutputFile::close() { file.close(); }

std::string mlir::tospirv::readFile(const fs::path &path, size_t maxSize) {
  InputFile file(path);
  std::string contents;
  std::string chunk(kReadChunkSize, '\0');
  while (size_t n = file.readSome(std::as_writable_bytes(std::span(chunk)))) {
    if (contents.size() + n > maxSize)
      fail("'", toUTF8(path), "' is over the limit of ", maxSize, " bytes");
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

TemporaryDirectory::TemporaryDirectory(const fs::path &prefix)
    : path(os::makeUniqueDirectory(prefix)) {}

void TemporaryDirectory::removeIfAbandoned(const fs::path &path) {
  std::error_code error;
  fs::file_time_type changed = fs::last_write_time(path, error);
  if (!error &&
      changed < fs::file_time_type::clock::now() - std::chrono::hours(1))
    fs::remove_all(path, error);
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  if (!kept)
    fs::remove_all(path, ignored);
}
