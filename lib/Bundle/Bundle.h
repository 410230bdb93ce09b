//===- Bundle.h - Bundles on disk -------------------------------*- C++ -*-===//
//
// A bundle is the compiler's output and the runtime's input: a directory with a
// manifest, a file for each kernel and a file for each constant.
// docs/bundle-format.md specifies it.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_BUNDLE_BUNDLE_H
#define CONVERTTOSPIRV_LIB_BUNDLE_BUNDLE_H

#include "Bundle/Manifest.h"
#include "Support/Contents.h"

#include <span>

namespace mlir::tospirv::bundle {

/// A kernel's binary or a constant, under the name that the manifest gives it.
struct File {
  std::string name;
  Contents bytes;
};

/// Verifies `manifest`, and writes it and `files` to `directory`. At whatever
/// moment the process stops, the directory holds one whole bundle: the earlier
/// one or this one. Files that belong to no bundle stay as they are. Several
/// writers to one directory take turns.
Result<> writeBundle(const std::string &directory, const Manifest &manifest,
                     std::span<const File> files);

/// Reads and verifies the manifest in `directory`. A writer may replace the
/// bundle at any time, so a caller that will read its other files must hold a
/// `DirectoryLock` from before this call until it has read them.
Result<Manifest> readManifest(const std::string &directory);

} // namespace mlir::tospirv::bundle

#endif // CONVERTTOSPIRV_LIB_BUNDLE_BUNDLE_H
