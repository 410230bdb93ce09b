//===- Outputs.cpp - Replace files whole or not at all --------------------===//

#include "Support/Outputs.h"
#include "Support/Error.h"
#include "Support/Files.h"

#include <iostream>
#include <list>
#include <set>
#include <vector>

namespace fs = std::filesystem;
using namespace mlir::tospirv;

/// The longest chain of symbolic links that is followed, as in Linux.
constexpr unsigned kMaxLinks = 40;

/// Returns the standard stream that `path` is, if any. The shell may have
/// redirected it to a regular file, which must not be replaced, because other
/// output goes to the same open file.
static std::ostream *findStandardStream(const fs::path &path) {
  std::error_code ignored;
  if (fs::equivalent(path, "/dev/stdout", ignored))
    return &std::cout;
  return fs::equivalent(path, "/dev/stderr", ignored) ? &std::cerr : nullptr;
}

static bool isStream(const fs::path &path) {
  std::error_code ignored;
  return fs::is_other(path, ignored) || findStandardStream(path);
}

/// Returns the absolute path that writing to `path` would reach. Unlike
/// `weakly_canonical`, it also follows a link whose target does not exist yet.
static fs::path resolve(const fs::path &path) {
  fs::path resolved = fs::current_path() / path;
  std::error_code error;
  for (unsigned count = 0; count < kMaxLinks && !error; ++count) {
    resolved = fs::weakly_canonical(resolved, error);
    if (!error && !fs::is_symlink(resolved))
      return resolved;
    if (!error)
      resolved = resolved.parent_path() / fs::read_symlink(resolved);
  }
  fail("cannot write '", path.string(), "': ",
       error ? error.message() : "it has too many levels of symbolic links");
}

Result<> mlir::tospirv::checkReplaceable(std::span<const std::string> paths,
                                         const std::string &program) {
  return capture([&] {
    std::set<fs::path> seen;
    for (const std::string &path : paths) {
      if (isStream(path))
        continue;
      fs::path resolved = resolve(path);
      std::error_code ignored;
      if (fs::is_directory(resolved))
        fail("cannot write '", path, "': it is a directory");
      if (!fs::is_directory(resolved.parent_path()))
        fail("cannot write '", path, "': its directory does not exist");
      if (fs::equivalent(resolved, program, ignored))
        fail("cannot write '", path, "': it is the program");
      if (!seen.insert(resolved).second)
        fail("two outputs are both '", path, "'");
    }
    return std::monostate();
  });
}

static void print(std::ostream &stream, std::span<const std::byte> bytes) {
  if (!stream
           .write(reinterpret_cast<const char *>(bytes.data()),
                  std::ssize(bytes))
           .flush())
    fail("cannot write to standard output");
}

static void
forEachPiece(const FileContents &contents,
             const std::function<void(std::span<const std::byte>)> &consume) {
  consume(asBytes(contents.header));
  consume(contents.bytes);
  for (const Contents &part : contents.parts)
    part.forEachPiece(consume);
}

Result<> mlir::tospirv::replaceFiles(std::span<const std::string> paths,
                                     std::span<const FileContents> contents,
                                     const std::string &text) {
  return capture([&] {
    std::list<TemporaryDirectory> directories;
    std::vector<std::pair<fs::path, fs::path>> renames;
    for (size_t i = 0; i < paths.size(); ++i) {
      if (std::ostream *stream = findStandardStream(paths[i])) {
        forEachPiece(contents[i], [&](auto piece) { print(*stream, piece); });
        continue;
      }
      fs::path temporary = paths[i];
      if (!isStream(temporary)) {
        fs::path path = resolve(temporary);
        directories.emplace_back(path.parent_path() / ".tospirv-");
        temporary = directories.back().getPath() / path.filename();
        renames.emplace_back(temporary, path);
      }
      OutputFile file(temporary);
      forEachPiece(contents[i], [&](auto piece) { file.write(piece); });
      file.close();
    }
    print(std::cout, asBytes(text));
    for (const auto &[temporary, path] : renames) {
      if (fs::exists(path))
        fs::permissions(temporary, fs::status(path).permissions());
      fs::rename(temporary, path);
    }
    return std::monostate();
  });
}
