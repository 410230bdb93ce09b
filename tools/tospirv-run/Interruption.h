//===- Interruption.h - Cleaning up after Ctrl-C ----------------*- C++ -*-===//
//
// SIGINT and SIGTERM must end the tool at once, even while the main thread is
// deep inside the driver, but must not leave files or processes behind. So a
// thread of its own cleans up, and then ends the process by the same signal.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_INTERRUPTION_H
#define CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_INTERRUPTION_H

#include "Support/Files.h"

#include <functional>
#include <optional>

namespace mlir::tospirv::runtime {

/// While it lives, an interruption calls `undo`, on any thread. Guards must
/// nest, and the innermost is undone first.
class InterruptionGuard {
public:
  /// Calls `start`. No interruption falls between that and the guard's start.
  InterruptionGuard(const std::function<void()> &start,
                    std::function<void()> undo);
  InterruptionGuard(const InterruptionGuard &) = delete;
  InterruptionGuard &operator=(const InterruptionGuard &) = delete;
  /// Does not return after an interruption. So an error that was caused by the
  /// cleaning up is never reported.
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
