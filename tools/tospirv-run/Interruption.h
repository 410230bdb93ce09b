//===- Interruption.h - Cleaning up after Ctrl-C ----------------*- C++ -*-===//
//
// An interruption, such as Ctrl-C, must end the tool at once, even while the
// main thread is deep inside the driver, but must not leave files or processes
// behind. So another thread cleans up, and then ends the process.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_INTERRUPTION_H
#define CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_INTERRUPTION_H

#include "Support/Files.h"

#include <functional>
#include <optional>

namespace mlir::tospirv::runtime {

/// While a guard lives, an interruption calls its `undo`, perhaps on another
/// thread. The lifetimes of guards must nest, and the innermost is undone
/// first.
class InterruptionGuard {
public:
  /// Calls `start`, which makes the thing that `undo` removes. An interruption
  /// waits until both that call and this constructor are done, so it cannot
  /// miss the thing.
  InterruptionGuard(const std::function<void()> &start,
                    std::function<void()> undo);
  InterruptionGuard(const InterruptionGuard &) = delete;
  InterruptionGuard &operator=(const InterruptionGuard &) = delete;
  /// Does not return if there has been an interruption. Cleaning up can make
  /// the main thread fail, as when its files vanish, and this keeps that error
  /// from being reported.
  ~InterruptionGuard();
};

/// A directory among the system's temporary files that not even an interruption
/// leaves behind.
class ScratchDirectory {
public:
  explicit ScratchDirectory(const char *prefix);
  ~ScratchDirectory();

  const std::filesystem::path &getPath() const { return directory->getPath(); }

private:
  void remove() const;

  std::optional<TemporaryDirectory> directory;
  InterruptionGuard guard;
};

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_INTERRUPTION_H
