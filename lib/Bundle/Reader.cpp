//===- Reader.cpp - A bundle's files, wherever they are -------------------===//

#include "Bundle/Reader.h"
#include "Bundle/SingleFile.h"
#include "Support/Error.h"

#include <set>

namespace fs = std::filesystem;
using namespace mlir::tospirv;
using namespace mlir::tospirv::bundle;

Reader::Reader(const fs::path &path) : path(path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored))
    lock.emplace(path, DirectoryLock::Read);
  else
    split(Contents::open(toUTF8(path)));
}

Reader::Reader(std::span<const std::byte> bytes) : path("<memory>") {
  split(bytes);
}

void Reader::split(const Contents &single) {
  files = withContext(concat("cannot load '", toUTF8(path), "'"),
                      [&] { return splitFile(single); });
}

Manifest Reader::readManifest() const {
  if (lock)
    return unwrap(bundle::readManifest(toUTF8(path)));
  Contents file = open(kManifestFile);
  return withContext(describe(kManifestFile), [&] {
    if (file.size() > kMaxManifestSize)
      fail("it is over the limit of ", kMaxManifestSize, " bytes");
    return unwrap(parseManifest(file.readText()));
  });
}

Contents Reader::open(const std::string &name) const {
  if (lock)
    return Contents::open(describe(name));
  auto found = files.find(name);
  if (found == files.end())
    fail("'", toUTF8(path), "' is damaged: it lacks '", name,
         "', which its manifest names");
  return found->second.bytes;
}

std::string Reader::describe(const std::string &name) const {
  return toUTF8(path / toPath(name));
}

/// A bundle made by hand may have folders, and hidden files. A directory that
/// we write has neither, since the writer keeps its own records in hidden
/// files.
static bool isPlainName(const std::string &name) {
  return !name.starts_with('.') && name.find('/') == std::string::npos;
}

Result<> bundle::copyBundle(const std::string &from, const std::string &to) {
  return capture([&] {
    // A writer waits for the locks of all readers, this one's too. So a copy
    // onto itself would never end, nor would two in opposite directions.
    std::error_code ignored;
    if (fs::equivalent(toPath(from), toPath(to), ignored))
      fail("cannot copy the bundle '", from, "' to itself");
    if (fs::is_directory(toPath(from), ignored) && !isWrittenAsSingleFile(to))
      fail("the bundle '", from, "' is a directory already; the name of a ",
           "single file ends in ", kSingleFileSuffix);
    Reader reader(toPath(from));
    Manifest manifest = reader.readManifest();
    std::set<std::string> taken;
    forEachFile(manifest, [&](const auto &entry) { taken.insert(entry.file); });

    std::map<std::string, std::string> newNames;
    std::vector<File> files;
    forEachFile(manifest, [&](auto &entry) {
      auto [name, isNew] = newNames.emplace(entry.file, entry.file);
      const std::string &old = name->first;
      if (isNew && !isPlainName(old)) {
        for (size_t i = files.size(); !taken.insert(name->second).second; ++i)
          name->second = concat("file_", i);
      }
      // A bundle may have more files than a process may keep open, so a file is
      // opened for each piece that is read.
      auto read = [&reader, old](uint64_t at, std::span<std::byte> piece) {
        reader.open(old).read(at, piece);
      };
      if (isNew)
        files.push_back({name->second, {reader.open(old).size(), read}});
      entry.file = name->second;
    });
    return unwrap(writeBundle(to, manifest, files));
  });
}
