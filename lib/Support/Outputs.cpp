//===- Outputs.cpp - Replace files whole or not at all --------------------===//

#include "Support/Outputs.h"
#include "Support/Error.h"
#include "Support/Files.h"

#include <algorithm>
#include <iostream>
#include <map>
#include <set>
#include <vector>

namespace fs = std::filesystem;
using namespace mlir::tospirv;

/// New files are written in a *draft* directory beside their places.
constexpr std::string_view kDraftPrefix = ".tospirv-draft-";

/// Returns the standard stream that `path` is, if any. The shell may have
/// redirected it to a regular file, which must not be replaced, because other
/// output goes to the same open file.
static std::ostream *findStandardStream(const fs::path &path) {
  if (os::isStandardStream(path, os::Stream::Output))
    return &std::cout;
  return os::isStandardStream(path, os::Stream::Error) ? &std::cerr : nullptr;
}

[[noreturn]] static void failAsDuplicate(const std::string &path) {
  fail("two outputs are both '", path, "'");
}

Result<> mlir::tospirv::checkReplaceable(std::span<const std::string> paths,
                                         const std::string &program) {
  return capture([&] {
    std::set<fs::path> seen;
    for (const std::string &path : paths) {
      fs::path given = toPath(path);
      if (findStandardStream(given) || os::isDeviceOrPipe(given))
        continue;
      fs::path resolved = os::resolve(given);
      std::error_code ignored;
      if (fs::is_directory(resolved))
        fail("cannot write '", path, "': it is a directory");
      if (!fs::is_directory(resolved.parent_path()))
        fail("cannot write '", path, "': its directory does not exist");
      if (fs::equivalent(resolved, toPath(program), ignored))
        fail("cannot write '", path, "': it is the program");
      if (!seen.insert(resolved).second)
        failAsDuplicate(path);
      os::checkNotInUse(given);
    }
    return std::monostate();
  });
}

static void print(std::ostream &stream, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    size_t size = std::min(bytes.size(), os::kMaxTransferSize);
    stream.write(reinterpret_cast<const char *>(bytes.data()),
                 std::streamsize(size));
    bytes = bytes.subspan(size);
  }
  if (!stream.flush())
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
    // By the directories that they are in.
    std::map<fs::path, TemporaryDirectory> drafts;
    std::vector<std::pair<fs::path, fs::path>> renames;
    for (size_t i = 0; i < paths.size(); ++i) {
      fs::path file = toPath(paths[i]);
      if (std::ostream *stream = findStandardStream(file)) {
        forEachPiece(contents[i], [&](auto piece) { print(*stream, piece); });
        continue;
      }
      if (!os::isDeviceOrPipe(file)) {
        fs::path path = os::resolve(file), parent = path.parent_path();
        auto draft = drafts.try_emplace(parent, parent / kDraftPrefix).first;
        file = draft->second.getPath() / path.filename();
        // Only the file system knows whether it takes `a` and `A` for one name.
        if (fs::exists(file))
          failAsDuplicate(paths[i]);
        renames.emplace_back(file, path);
      }
      OutputFile output(file);
      forEachPiece(contents[i], [&](auto piece) { output.write(piece); });
      output.close();
    }
    for (const auto &[draft, path] : renames)
      os::checkNotInUse(path);
    if (!text.empty())
      print(std::cout, asBytes(text));
    for (const auto &[draft, path] : renames)
      os::replace(draft, path);
    return std::monostate();
  });
}

void mlir::tospirv::removeAbandonedDrafts(const fs::path &directory) {
  std::error_code ignored;
  for (const auto &entry : fs::directory_iterator(directory, ignored))
    if (toUTF8(entry.path().filename()).starts_with(kDraftPrefix))
      TemporaryDirectory::removeIfAbandoned(entry.path());
}
