//===- Bundle.cpp - Bundles on disk ---------------------------------------===//
//
// A bundle is several files, and must be replaced so that a writer that is
// killed leaves a whole one. Swapping the directory for a new one will not do:
// it may hold the user's own files, or be a mount point or someone's working
// directory. What can be done atomically is to rename one file, the manifest.
// So the writer:
//
//   1. writes the new files to a hidden subdirectory, the *draft*;
//   2. installs an interim manifest that points into the draft, from which
//      moment the directory holds the new bundle;
//   3. removes the old bundle's files, and links the new ones in their place;
//   4. installs the final manifest, and removes the draft.
//
// A writer that stops in step 3 leaves files that no manifest names. So that
// the next writer can tell them from the user's, the draft has a list of them.
//
//===----------------------------------------------------------------------===//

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

/// A manifest is read into memory whole. This stops a file that is no manifest
/// from using all of it.
constexpr size_t kMaxManifestSize = size_t(64) << 20;
constexpr std::string_view kDraftPrefix = ".tospirv-bundle-";
/// The file in a draft that lists the names that its writer may leave in the
/// bundle's directory. Each ends with a slash, which no file name can contain.
constexpr std::string_view kOwnedFile = ".owned";

/// Calls `visit` on each entry of `manifest` that has a file. It may be const.
template <typename ManifestT, typename Visit>
static void forEachFile(ManifestT &manifest, Visit visit) {
  for (auto &constant : manifest.constants)
    if (!constant.file.empty())
      visit(constant);
  for (auto &variant : manifest.variants)
    for (auto &kernel : variant.kernels)
      visit(kernel);
}

/// Fails unless `files` are exactly those that `manifest` names.
static void checkFiles(const Manifest &manifest, std::span<const File> files) {
  std::map<std::string, uint64_t> sizes;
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
    if (!constant.file.empty() && sizes[constant.file] != constant.size)
      fail("the manifest has the wrong size for '", constant.file, "'");
}

/// Writes `files` to `draft`, and puts their checksums in `manifest`.
static void writeFiles(const fs::path &draft, Manifest &manifest,
                       std::span<const File> files) {
  std::map<std::string, uint32_t> checksums;
  for (const File &file : files) {
    OutputFile output(draft / file.name);
    Checksum checksum;
    file.bytes.forEachPiece([&](std::span<const std::byte> piece) {
      checksum.add(piece);
      output.write(piece);
    });
    output.close();
    checksums[file.name] = checksum.get();
  }
  forEachFile(manifest,
              [&](auto &entry) { entry.checksum = checksums[entry.file]; });
}

/// Returns the entries of `directory` that a writer may remove: the files of
/// the bundle that is there, and whatever an interrupted writer has left.
static std::set<std::string> getOwnedEntries(const fs::path &directory) {
  std::set<std::string> owned;
  for (const fs::directory_entry &entry : fs::directory_iterator(directory)) {
    std::string name = toUTF8(entry.path().filename());
    if (!name.starts_with(kDraftPrefix) ||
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
  Result<Manifest> earlier = readManifest(toUTF8(directory));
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

/// Removes the entries that are `owned`, gives the draft's files their final
/// names, and installs the final manifest. The files are linked or copied, not
/// moved, because the interim manifest points to them until the last step.
static void moveIntoPlace(const fs::path &draft, const fs::path &directory,
                          const std::set<std::string> &owned,
                          std::span<const File> files) {
  for (const std::string &name : owned) {
    if (name.starts_with(kDraftPrefix))
      fs::remove_all(directory / name);
    else
      fs::remove(directory / name);
  }
  for (const File &file : files) {
    std::error_code noLinks;
    fs::create_hard_link(draft / file.name, directory / file.name, noLinks);
    if (noLinks)
      fs::copy_file(draft / file.name, directory / file.name);
  }
  fs::rename(draft / kManifestFile, directory / kManifestFile);
}

/// Takes the four steps at the head of this file.
static void replaceBundle(const fs::path &directory, Manifest manifest,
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

  TemporaryDirectory draftDirectory(directory / kDraftPrefix);
  const fs::path &draft = draftDirectory.getPath();
  // Whoever can read the directory must be able to follow the interim manifest.
  fs::permissions(draft, fs::status(directory).permissions());
  writeFiles(draft, manifest, files);
  writeFile(draft / kManifestFile, {asBytes(printManifest(manifest))});
  Manifest interim = manifest;
  forEachFile(interim, [&](auto &entry) {
    entry.file = toUTF8(draft.filename()) + '/' + entry.file;
  });
  // Each of these two files must appear whole, so it is written under a name
  // that no file of the bundle has, and renamed.
  fs::path scratch = draft / draft.filename();
  writeFile(scratch, {asBytes(list)});
  fs::rename(scratch, draft / kOwnedFile);
  writeFile(scratch, {asBytes(printManifest(interim))});
  fs::rename(scratch, directory / kManifestFile);

  try {
    moveIntoPlace(draft, directory, owned, files);
  } catch (const fs::filesystem_error &) {
    // The interim manifest and the draft are a whole bundle, so this is a
    // success. The next writer tidies up.
    draftDirectory.keep();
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
      replaceBundle(directory, manifest, files);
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
    fs::path path = toPath(directory) / kManifestFile;
    std::string json = readFile(path, kMaxManifestSize);
    return withContext(toUTF8(path),
                       [&] { return unwrap(parseManifest(json)); });
  });
}
