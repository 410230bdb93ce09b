//===- Outputs.h - Replace files whole or not at all ------------*- C++ -*-===//
//
// A tool that fails or is killed must not destroy the outputs of an earlier
// run. So each output is first written to a temporary directory beside its
// destination, and none is renamed into place until all have been written.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_SUPPORT_OUTPUTS_H
#define CONVERTTOSPIRV_LIB_SUPPORT_OUTPUTS_H

#include "Support/Contents.h"

#include <filesystem>
#include <span>
#include <vector>

namespace mlir::tospirv {

/// Looks for the mistakes in `paths` that can be seen before any work is done:
/// a directory, a missing parent, one file named twice, the tool's input file
/// `program`, or, on Windows, a file that is read-only or in use.
Result<> checkReplaceable(std::span<const std::string> paths,
                          const std::string &program);

/// What to write to a file: `header`, and then `bytes`. They are apart so that
/// a large array need not be copied to put a header before it.
struct FileContents {
  std::string header;
  std::span<const std::byte> bytes = {};
  /// These come last, and are never in memory whole.
  std::vector<Contents> parts = {};
};

/// Gives each of `paths` its `contents`, and prints `text` to standard output.
/// If any of that cannot be written, no file changes. Symbolic links are
/// followed, and a file keeps its permissions. Devices, pipes and the standard
/// streams cannot be replaced by renaming, so they are written directly.
Result<> replaceFiles(std::span<const std::string> paths,
                      std::span<const FileContents> contents,
                      const std::string &text = {});

/// Removes what processes that were killed in `replaceFiles` have left in
/// `directory`.
void removeAbandonedDrafts(const std::filesystem::path &directory);

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_SUPPORT_OUTPUTS_H
