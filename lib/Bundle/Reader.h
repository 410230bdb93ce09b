//===- Reader.h - A bundle's files, wherever they are -----------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_BUNDLE_READER_H
#define CONVERTTOSPIRV_LIB_BUNDLE_READER_H

#include "Bundle/Manifest.h"
#include "Support/Contents.h"
#include "Support/Files.h"

namespace mlir::tospirv::bundle {

/// An open bundle. A writer cannot change it while this object lives.
class Reader {
public:
  explicit Reader(const std::filesystem::path &path);

  /// Reads and verifies the manifest.
  Manifest readManifest() const;
  /// Returns the file that the manifest calls `name`.
  Contents open(const std::string &name) const;
  /// Returns what an error should call that file.
  std::string describe(const std::string &name) const;

private:
  std::filesystem::path directory;
  DirectoryLock lock;
};

} // namespace mlir::tospirv::bundle

#endif // CONVERTTOSPIRV_LIB_BUNDLE_READER_H
