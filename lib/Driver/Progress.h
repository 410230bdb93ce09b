//===- Progress.h - How far a compilation is --------------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_LIB_DRIVER_PROGRESS_H
#define CONVERTTOSPIRV_LIB_DRIVER_PROGRESS_H

#include "mlir/Pass/PassManager.h"

#include <mutex>

namespace mlir::tospirv {

/// Lets another thread follow a compilation, and stop it.
class Progress {
public:
  struct Status {
    /// The pass that started last, or words for what comes before or after.
    std::string step = "reading";
    /// The kernels that have been found so far, and those that are finished.
    unsigned kernels = 0, translated = 0;
  };

  /// Follows the passes of `pm`, which must not outlive this object.
  void watch(PassManager &pm);

  Status getStatus() const;
  /// Makes each pass that has yet to start fail instead, with no diagnostic.
  void cancel();

private:
  class Watcher;

  mutable std::mutex mutex;
  Status status;
  bool isCancelled = false;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_LIB_DRIVER_PROGRESS_H
