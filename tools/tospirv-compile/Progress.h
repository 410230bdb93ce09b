//===- Progress.h - A status line for long compiles -------------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_TOOLS_COMPILE_PROGRESS_H
#define CONVERTTOSPIRV_TOOLS_COMPILE_PROGRESS_H

#include "mlir/IR/Diagnostics.h"
#include "mlir/Pass/PassManager.h"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace mlir::tospirv {

/// From its first second on, keeps a line on standard error that says how far
/// the compiler is. Erases it when destroyed, and before the first diagnostic.
class Progress {
public:
  /// The handler that prints diagnostics must be in `context` already.
  explicit Progress(MLIRContext &context);
  ~Progress() { stop(); }

  /// Follows the passes of `pm`, which must not outlive this object.
  void watch(PassManager &pm);

private:
  class Watcher;

  void draw();
  void stop();

  std::mutex mutex;
  std::condition_variable stopped;
  bool isStopped = false;
  std::string step = "reading";
  unsigned kernels = 0, translated = 0;
  ScopedDiagnosticHandler diagnostics;
  std::once_flag joined;
  std::thread drawer;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_TOOLS_COMPILE_PROGRESS_H
