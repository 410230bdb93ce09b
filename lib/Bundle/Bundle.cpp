//===- Bundle.cpp - Bundles on disk ---------------------------------------===//

#include "Bundle/Bundle.h"
#include "Support/Checksum.h"
#include "Support/Error.h"
#include "Support/Files.h"

#include <algorithm>
#include <map>
#include <set>

namespace fs = std::filesystem;
using namespace mlir::tospirv;
using namespace mlir::tospirv::bundle;

constexpr size_t kMaxManifestSize = size_t(64) << 20;
constexpr std::string_view kStagingPrefix = ".tospirv-bundle-";
/// In a staging directory: the names that its writer may leave beside it, each
/// ended by a slash.
constexpr std::string_view kOwnedFile = ".owned";

/// Calls `visit` on each constant and kernel in `manifest`, which may be const.
template <typename ManifestT, typename Visit>
static void forEachFile(ManifestT &manifest, Visit visit) {
  for (auto &constant : manifest.constants)
    visit(constant);
  for (auto &variant : manifest.variants)
    for (auto &kernel : variant.kernels)
      visit(kernel);
}

static void checkFiles(const Manifest &manifest, std::span<const File> files) {
  std::map<std::string, size_t> sizes;
  for (const File &file : files)
    if (file.name == kManifestFile || fs::path(file.name).has_parent_path() ||
        !sizes.emplace(file.name, file.bytes.size()).second)
      fail("'", file.name, "' is not a plain, unique file name");
  std::set<std::string> named;
  forEachFile(manifest, [&](const auto &entry) {
    const std::string &name = entry.file;
    if (!sizes.contains(name))
      fail("the manifest names '", name, "', which has no contents");
    named.insert(name);
  });
  if (named.size() != sizes.size())
    fail("the manifest does not name every file");
  for (const Constant &constant : manifest.constants)
    if (sizes[constant.file] != constant.size)
      fail("the manifest has the wrong size for '", constant.file, "'");
}

static Manifest addChecksums(Manifest manifest, std::span<const File> files) {
  std::map<std::string, uint32_t> checksums;
  for (const File &file : files)
    checksums[file.name] = Checksum().add(file.bytes).get();
  forEachFile(manifest,
              [&](auto &entry) { entry.checksum = checksums[entry.file]; });
  return manifest;
}

/// Returns the entries of `directory` that its bundle, or a writer that was
/// stopped, has put there.
static std::set<std::string> getOwnedEntries(const fs::path &directory) {
  std::set<std::string> owned;
  for (const fs::directory_entry &entry : fs::directory_iterator(directory)) {
    std::string name = entry.path().filename();
    if (!name.starts_with(kStagingPrefix) ||
        !fs::is_directory(entry.symlink_status()))
      continue;
    owned.insert(name);
    if (!fs::exists(entry.path() / kOwnedFile))
      continue;
    std::istringstream list(
        readFile(entry.path() / kOwnedFile, kMaxManifestSize));
    while (std::getline(list, name, '/'))
      owned.insert(name);
  }
  if (!fs::exists(fs::symlink_status(directory / kManifestFile)))
    return owned;
  Result<Manifest> earlier = readManifest(directory);
  if (!earlier)
    fail("it has a ", kManifestFile, " that is not a valid bundle's, so its ",
         "files are not replaced; choose a new or empty directory (",
         earlier.error(), ")");
  forEachFile(*earlier, [&](const auto &entry) {
    if (!fs::path(entry.file).has_parent_path())
      owned.insert(entry.file);
  });
  return owned;
}

/// Gives the staged files their final names, in place of those that are
/// `owned`.
static void moveIntoPlace(const fs::path &staged, const fs::path &directory,
                          const std::set<std::string> &owned,
                          std::span<const File> files) {
  for (const std::string &name : owned) {
    if (name.starts_with(kStagingPrefix))
      fs::remove_all(directory / name);
    else
      fs::remove(directory / name);
  }
  for (const File &file : files) {
    std::error_code noLinks;
    fs::create_hard_link(staged / file.name, directory / file.name, noLinks);
    if (noLinks)
      fs::copy_file(staged / file.name, directory / file.name);
  }
  fs::rename(staged / kManifestFile, directory / kManifestFile);
}

/// The directory itself stays, since it may hold other files or be a mount
/// point or someone's working directory. Only the manifest can be replaced
/// atomically, so an interim one points at the staged files while the files
/// with the final names change.
static void replaceBundle(const fs::path &directory, const Manifest &manifest,
                          std::span<const File> files) {
  DirectoryLock lock(directory, DirectoryLock::Write);
  std::set<std::string> owned = getOwnedEntries(directory);
  std::string list;
  for (const std::string &name : owned)
    list += name + '/';
  for (const File &file : files) {
    if (!owned.contains(file.name) &&
        fs::exists(fs::symlink_status(directory / file.name)))
      fail("it has a file '", file.name, "' that is not part of a bundle; ",
           "remove it or choose another directory");
    list += file.name + '/';
  }

  TemporaryDirectory staging(directory / kStagingPrefix);
  const fs::path &staged = staging.getPath();
  fs::permissions(staged, fs::status(directory).permissions());
  for (const File &file : files)
    writeFile(staged / file.name, {file.bytes});
  writeFile(staged / kManifestFile, {asBytes(printManifest(manifest))});
  Manifest interim = manifest;
  forEachFile(interim, [&](auto &entry) {
    entry.file = staged.filename() / entry.file;
  });
  fs::path scratch = staged / staged.filename();
  writeFile(scratch, {asBytes(list)});
  fs::rename(scratch, staged / kOwnedFile);
  writeFile(scratch, {asBytes(printManifest(interim))});
  fs::rename(scratch, directory / kManifestFile);

  try {
    moveIntoPlace(staged, directory, owned, files);
  } catch (const fs::filesystem_error &) {
    // The new bundle is whole where it is, and the next writer tidies up.
    staging.keep();
  }
}

Result<> bundle::writeBundle(const std::string &directory,
                             const Manifest &manifest,
                             std::span<const File> files) {
  bool isNew = false;
  Result<> result = capture([&] {
    unwrap(verifyManifest(manifest));
    checkFiles(manifest, files);
    try {
      if (fs::exists(directory) && !fs::is_directory(directory))
        fail("it exists and is not a directory");
      isNew = !fs::exists(directory);
      fs::create_directories(directory);
      replaceBundle(directory, addChecksums(manifest, files), files);
    } catch (const fs::filesystem_error &error) {
      fail(error.code().message());
    }
    return std::monostate();
  });
  if (result)
    return result;
  std::error_code ignored;
  if (isNew && fs::is_directory(directory, ignored))
    fs::remove(directory, ignored);
  return Failure{
      concat("cannot write a bundle to '", directory, "': ", result.error())};
}

Result<Manifest> bundle::readManifest(const std::string &directory) {
  return capture([&] {
    fs::path path = fs::path(directory) / kManifestFile;
    std::string json = readFile(path, kMaxManifestSize);
    return withContext(path, [&] { return unwrap(parseManifest(json)); });
  });
}
