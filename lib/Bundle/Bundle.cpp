//===- Bundle.cpp - Bundles on disk ---------------------------------------===//
//
// A bundle must be replaced so that a writer that is killed leaves a whole one.
// A single file is written under another name, and renamed.
//
// A directory is harder. Swapping it for a new one will not do: it may hold the
// user's own files, or be a mount point or someone's working directory. What
// can be done atomically is to rename one file, the manifest. So the writer:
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
#include "Bundle/SingleFile.h"
#include "Support/Checksum.h"
#include "Support/Error.h"
#include "Support/Files.h"

#include <algorithm>
#include <map>
#include <set>

namespace fs = std::filesystem;
using namespace mlir::tospirv;
using namespace mlir::tospirv::bundle;

constexpr std::string_view kDraftPrefix = ".tospirv-bundle-";
/// The file in a draft that lists the names that its writer may leave in the
/// bundle's directory. Each ends with a slash, which no file name can contain.
constexpr std::string_view kOwnedFile = ".owned";

/// Fails unless `manifest` is valid, and `files` are exactly those that it
/// names.
static void checkFiles(const Manifest &manifest, std::span<const File> files) {
  unwrap(verifyManifest(manifest));
  std::map<std::string, uint64_t> sizes;
  for (const File &file : files)
    if (file.name == kManifestFile ||
        !sizes.emplace(file.name, file.bytes.size()).second)
      fail("two files are named '", file.name, "'");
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

/// Gives each entry of `manifest` the checksum of its file. An entry that has
/// one already is from a bundle that is being copied, and damage to that must
/// not get a checksum that hides it.
static void recordChecksums(Manifest &manifest,
                            const std::map<std::string, uint32_t> &checksums) {
  forEachFile(manifest, [&](auto &entry) {
    uint32_t checksum = checksums.at(entry.file);
    if (entry.checksum.value_or(checksum) != checksum)
      fail("'", entry.file, "' is damaged: its checksum is not the manifest's");
    entry.checksum = checksum;
  });
}

/// Returns the bundle as a single file. That starts with the manifest, so the
/// files are read once here for their checksums, and again to be written.
static FileContents pack(Manifest manifest, std::span<const File> files) {
  std::map<std::string, uint32_t> checksums;
  for (const File &file : files)
    checksums[file.name] = unwrap(file.bytes.getChecksum());
  recordChecksums(manifest, checksums);
  return joinFiles(printManifest(manifest), files);
}

/// Writes `files` to `draft`, and puts their checksums in `manifest`.
static void writeFiles(const fs::path &draft, Manifest &manifest,
                       std::span<const File> files) {
  std::map<std::string, uint32_t> checksums;
  for (const File &file : files) {
    OutputFile output(draft / toPath(file.name));
    Checksum checksum;
    file.bytes.forEachPiece([&](std::span<const std::byte> piece) {
      checksum.add(piece);
      output.write(piece);
    });
    output.close();
    checksums[file.name] = checksum.get();
  }
  recordChecksums(manifest, checksums);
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
    if (!toPath(entry.file).has_parent_path())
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
      fs::remove_all(directory / toPath(name));
    else
      fs::remove(directory / toPath(name));
  }
  for (const File &file : files) {
    std::error_code noLinks;
    fs::create_hard_link(draft / toPath(file.name),
                         directory / toPath(file.name), noLinks);
    if (noLinks)
      fs::copy_file(draft / toPath(file.name), directory / toPath(file.name));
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
    if (toPath(file.name).has_parent_path())
      fail("'", file.name, "' is not a plain file name");
    if (!owned.contains(file.name) &&
        fs::exists(fs::symlink_status(directory / toPath(file.name))))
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

static void writeDirectory(const fs::path &directory, const Manifest &manifest,
                           std::span<const File> files) {
  if (fs::exists(directory) && !fs::is_directory(directory))
    fail("it exists and is not a directory; the name of a single file ends in ",
         kSingleFileSuffix);
  bool isNew = !fs::exists(directory);
  fs::create_directories(directory);
  try {
    replaceBundle(directory, manifest, files);
  } catch (...) {
    std::error_code ignored;
    if (isNew)
      fs::remove(directory, ignored);
    throw;
  }
}

static void writeSingleFile(const std::string &path, const Manifest &manifest,
                            std::span<const File> files) {
  fs::path file = os::resolve(toPath(path));
  if (fs::is_regular_file(file) && !fs::is_empty(file))
    withContext("it is not replaced, since it is no valid bundle; remove it or "
                "choose another name",
                [&] { return splitFile(Contents::open(path)); });
  FileContents single = pack(manifest, files);
  fs::create_directories(file.parent_path());
  removeAbandonedDrafts(file.parent_path());
  unwrap(replaceFiles({&path, 1}, {&single, 1}));
}

bool bundle::isWrittenAsSingleFile(const std::string &path) {
  std::error_code ignored;
  return path.ends_with(kSingleFileSuffix) &&
         !fs::is_directory(toPath(path), ignored);
}

Result<> bundle::writeBundle(const std::string &path, const Manifest &manifest,
                             std::span<const File> files) {
  Result<> result = capture([&] {
    checkFiles(manifest, files);
    try {
      if (isWrittenAsSingleFile(path))
        writeSingleFile(path, manifest, files);
      else
        writeDirectory(toPath(path), manifest, files);
    } catch (const fs::filesystem_error &error) {
      fail(error.code().message());
    }
    return std::monostate();
  });
  if (result)
    return result;
  return Failure{
      concat("cannot write a bundle to '", path, "': ", result.error())};
}

Result<std::vector<std::byte>>
bundle::serializeBundle(const Manifest &manifest, std::span<const File> files) {
  return capture([&] {
    checkFiles(manifest, files);
    FileContents single = pack(manifest, files);
    single.parts.emplace(single.parts.begin(), asBytes(single.header));
    uint64_t size = 0;
    for (const Contents &part : single.parts)
      size += part.size();
    std::vector<std::byte> bytes;
    try {
      bytes.resize(size);
    } catch (const std::bad_alloc &) {
      fail("out of memory for a bundle of ", size, " bytes");
    }
    for (size_t done = 0; const Contents &part : single.parts) {
      part.read(0, std::span(bytes).subspan(done, part.size()));
      done += part.size();
    }
    return bytes;
  });
}

Result<Manifest> bundle::readManifest(const std::string &directory) {
  return capture([&] {
    fs::path path = toPath(directory) / kManifestFile;
    std::string json = readFile(path, kMaxManifestSize);
    return withContext(toUTF8(path),
                       [&] { return unwrap(parseManifest(json)); });
  });
}
