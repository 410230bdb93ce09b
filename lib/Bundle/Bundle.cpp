//===- Bundle.cpp - Bundles on disk ---------------------------------------===//

#include "Bundle/Bundle.h"
#include "Bundle/Error.h"
#include "Bundle/Files.h"

#include <algorithm>
#include <map>
#include <set>

namespace fs = std::filesystem;
using namespace mlir::tospirv;
using namespace mlir::tospirv::bundle;

constexpr size_t kMaxManifestSize = size_t(64) << 20;
constexpr std::string_view kStagingPrefix = ".tospirv-";

/// Calls `visit` on each file name in `manifest`, which may be const.
template <typename ManifestT, typename Visit>
static void forEachFileName(ManifestT &manifest, Visit visit) {
  for (auto &constant : manifest.constants)
    visit(constant.file);
  for (auto &variant : manifest.variants)
    for (auto &kernel : variant.kernels)
      visit(kernel.file);
}

static void checkFiles(const Manifest &manifest, std::span<const File> files) {
  std::map<std::string, size_t> sizes;
  for (const File &file : files)
    if (file.name == kManifestFile || fs::path(file.name).has_parent_path() ||
        !sizes.emplace(file.name, file.bytes.size()).second)
      fail("'", file.name, "' is not a plain, unique file name");
  std::set<std::string> named;
  forEachFileName(manifest, [&](const std::string &name) {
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

uint32_t bundle::computeChecksum(std::span<const std::byte> bytes) {
  uint32_t hash = 2166136261;
  for (std::byte byte : bytes)
    hash = (hash ^ uint32_t(byte)) * 16777619;
  return hash;
}

static Manifest addChecksums(Manifest manifest, std::span<const File> files) {
  for (Variant &variant : manifest.variants)
    for (Kernel &kernel : variant.kernels)
      kernel.checksum = computeChecksum(
          std::ranges::find(files, kernel.file, &File::name)->bytes);
  return manifest;
}

static void stage(const fs::path &directory, const Manifest &manifest,
                  std::span<const File> files) {
  for (const File &file : files)
    writeFile(directory / file.name, {file.bytes});
  writeFile(directory / kManifestFile, {asBytes(printManifest(manifest))});
}

static void createBundle(const fs::path &directory, const Manifest &manifest,
                         std::span<const File> files) {
  fs::create_directories(directory.parent_path());
  TemporaryDirectory staging(directory.parent_path() / kStagingPrefix);
  // A subdirectory, because the temporary one is private to its owner.
  fs::path staged = staging.getPath() / "bundle";
  fs::create_directory(staged);
  stage(staged, manifest, files);
  fs::rename(staged, directory);
}

/// Returns the entries of `directory` that belong to the bundle in it, if any.
static std::set<fs::path> getOwnedEntries(const fs::path &directory) {
  std::set<fs::path> owned;
  if (!fs::exists(fs::symlink_status(directory / kManifestFile)))
    return owned;
  Result<Manifest> earlier = readManifest(directory);
  if (!earlier)
    fail("it has a ", kManifestFile, " that is not a valid bundle's; remove ",
         "it or choose another directory (", earlier.error(), ")");
  forEachFileName(*earlier, [&](const fs::path &name) {
    if (!name.has_parent_path()) {
      owned.insert(name);
    } else if (name.string().starts_with(kStagingPrefix)) {
      // An earlier replacement was interrupted.
      owned.insert({*name.begin(), name.filename()});
    }
  });
  return owned;
}

/// The directory itself stays, since it may hold other files or be a mount
/// point or someone's working directory. Only the manifest can be replaced
/// atomically, so an interim one points at the staged files while the files
/// with the final names change.
static void replaceBundle(const fs::path &directory, const Manifest &manifest,
                          std::span<const File> files) {
  std::set<fs::path> owned = getOwnedEntries(directory);
  for (const File &file : files)
    if (!owned.contains(file.name) &&
        fs::exists(fs::symlink_status(directory / file.name)))
      fail("it has a file '", file.name, "' that is not part of a bundle; ",
           "remove it or choose another directory");

  TemporaryDirectory staging(directory / kStagingPrefix);
  const fs::path &staged = staging.getPath();
  stage(staged, manifest, files);
  Manifest interim = manifest;
  forEachFileName(interim,
                  [&](std::string &name) { name = staged.filename() / name; });
  fs::path interimFile = staged / staged.filename();
  writeFile(interimFile, {asBytes(printManifest(interim))});
  fs::rename(interimFile, directory / kManifestFile);

  staging.setKept(true);
  for (const fs::path &name : owned) {
    if (name.string().starts_with(kStagingPrefix))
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
  staging.setKept(false);
}

Result<> bundle::writeBundle(const std::string &directory,
                             const Manifest &manifest,
                             std::span<const File> files) {
  Result<> result = capture([&] {
    unwrap(verifyManifest(manifest));
    checkFiles(manifest, files);
    try {
      fs::path path = fs::weakly_canonical(fs::absolute(directory));
      if (!path.has_filename())
        path = path.parent_path();
      if (fs::is_directory(path))
        replaceBundle(path, addChecksums(manifest, files), files);
      else if (fs::exists(path))
        fail("it exists and is not a directory");
      else
        createBundle(path, addChecksums(manifest, files), files);
    } catch (const fs::filesystem_error &error) {
      fail(error.code().message());
    }
    return std::monostate();
  });
  if (!result)
    return Failure{
        concat("cannot write a bundle to '", directory, "': ", result.error())};
  return result;
}

Result<Manifest> bundle::readManifest(const std::string &directory) {
  return capture([&] {
    fs::path path = fs::path(directory) / kManifestFile;
    std::string json = readFile(path, kMaxManifestSize);
    return withContext(path, [&] { return unwrap(parseManifest(json)); });
  });
}
