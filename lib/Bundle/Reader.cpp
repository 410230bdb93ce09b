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
    std::string json(file.size(), '\0');
    file.read(0, std::as_writable_bytes(std::span(json)));
    return unwrap(parseManifest(json));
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

Result<> bundle::copyBundle(const std::string &from, const std::string &to) {
  return capture([&] {
    // The writer would wait for the reader's lock.
    std::error_code ignored;
    if (fs::equivalent(toPath(from), toPath(to), ignored))
      fail("cannot copy the bundle '", from, "' to itself");
    Reader reader(toPath(from));
    Manifest manifest = reader.readManifest();
    std::set<std::string> seen;
    std::vector<File> files;
    forEachFile(manifest, [&](const auto &entry) {
      // A bundle may have more files than a process may keep open, so a file is
      // opened for each piece that is read.
      auto read = [&](uint64_t at, std::span<std::byte> piece) {
        reader.open(entry.file).read(at, piece);
      };
      if (seen.insert(entry.file).second)
        files.push_back({entry.file, {reader.open(entry.file).size(), read}});
    });
    return unwrap(writeBundle(to, manifest, files));
  });
}
