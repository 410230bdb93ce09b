//===- Reader.h - A bundle's files, wherever they are -----------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_BUNDLE_READER_H
#define CONVERTTOSPIRV_LIB_BUNDLE_READER_H

#include "Bundle/Manifest.h"
#include "Bundle/Safetensors.h"
#include "Support/Contents.h"
#include "Support/Files.h"

namespace mlir::tospirv::bundle {

/// An open bundle. A writer cannot change it while this object lives. Several
/// threads may use it at once.
class Reader {
public:
  /// Opens a directory or a single file.
  explicit Reader(const std::filesystem::path &path);
  /// Opens a single file that is in memory, at any alignment. Its `bytes` are
  /// not copied, so they must outlive this object and all that `open` returns.
  explicit Reader(std::span<const std::byte> bytes);

  /// Reads and verifies the manifest.
  Manifest readManifest() const;
  /// Returns the file that the manifest calls `name`.
  Contents open(const std::string &name) const;
  /// Returns what an error should call that file.
  std::string describe(const std::string &name) const;

private:
  void split(const Contents &single);

  std::filesystem::path path;
  /// Only a directory has a lock. A writer replaces a single file by renaming
  /// another, which leaves the open one as it is.
  std::optional<DirectoryLock> lock;
  /// What a single file holds.
  safetensors::Tensors files;
};

/// Reads the bundle at `from`, and gives it to `writeBundle` for `to`. That
/// turns a directory into a single file, or the other way.
Result<> copyBundle(const std::string &from, const std::string &to);

} // namespace mlir::tospirv::bundle

#endif // CONVERTTOSPIRV_LIB_BUNDLE_READER_H
