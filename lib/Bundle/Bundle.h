//===- Bundle.h - Bundles on disk -------------------------------*- C++ -*-===//
//
// A bundle is the compiler's output and the runtime's input: a manifest, a file
// for each kernel and a file for each constant. They are in a directory, or
// joined into a single file. docs/bundle-format.md specifies both.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_BUNDLE_BUNDLE_H
#define CONVERTTOSPIRV_LIB_BUNDLE_BUNDLE_H

#include "Bundle/Manifest.h"
#include "Support/Contents.h"

#include <span>

namespace mlir::tospirv::bundle {

/// A manifest is read into memory whole. This stops a file that is no manifest
/// from using all of it.
constexpr size_t kMaxManifestSize = size_t(64) << 20;

/// A kernel's binary or a constant, under the name that the manifest gives it.
struct File {
  std::string name;
  Contents bytes;
};

/// Calls `visit` on each entry of `manifest` that has a file. It may be const.
template <typename ManifestT, typename Visit>
void forEachFile(ManifestT &manifest, Visit visit) {
  for (auto &constant : manifest.constants)
    if (!constant.file.empty())
      visit(constant);
  for (auto &variant : manifest.variants)
    for (auto &kernel : variant.kernels)
      visit(kernel);
}

/// Whether `writeBundle` makes a single file at `path`, and not a directory.
bool isWrittenAsSingleFile(const std::string &path);

/// Verifies `manifest` and any checksums in it, and writes it and `files` to
/// `path`: as a single file if that has the suffix of one and is no directory
/// yet, and otherwise as a directory. At whatever moment the process stops, the
/// path holds one whole bundle: the earlier one or this one. In a directory,
/// files that belong to no bundle stay as they are, and writers take turns.
Result<> writeBundle(const std::string &path, const Manifest &manifest,
                     std::span<const File> files);

/// Returns the bytes of the single file that `writeBundle` would write.
Result<std::vector<std::byte>> serializeBundle(const Manifest &manifest,
                                               std::span<const File> files);

/// Reads and verifies the manifest in `directory`. A writer may replace the
/// bundle at any time, so a caller that will read its other files must hold a
/// `DirectoryLock` from before this call until it has read them.
Result<Manifest> readManifest(const std::string &directory);

} // namespace mlir::tospirv::bundle

#endif // CONVERTTOSPIRV_LIB_BUNDLE_BUNDLE_H
