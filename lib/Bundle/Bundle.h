//===- Bundle.h - Bundles on disk -------------------------------*- C++ -*-===//
//
// Writes a bundle's directory, and reads its manifest.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_BUNDLE_BUNDLE_H
#define CONVERTTOSPIRV_LIB_BUNDLE_BUNDLE_H

#include "Bundle/Manifest.h"

#include <span>

namespace mlir::tospirv::bundle {

/// A kernel's binary or a constant, under the name that the manifest gives it.
struct File {
  std::string name;
  std::span<const std::byte> bytes;
};

/// Verifies `manifest` and writes it and `files` to `directory`. Whenever the
/// process stops, the directory holds the earlier bundle or this one, whole.
/// Files that are not part of the earlier bundle stay as they are. Writers to
/// one directory take turns.
Result<> writeBundle(const std::string &directory, const Manifest &manifest,
                     std::span<const File> files);

/// To be sure that the other files are this manifest's, hold a `DirectoryLock`
/// from before this call until they have been read.
Result<Manifest> readManifest(const std::string &directory);

} // namespace mlir::tospirv::bundle

#endif // CONVERTTOSPIRV_LIB_BUNDLE_BUNDLE_H
