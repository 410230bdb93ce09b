//===- StatusLine.h - A status line for long compiles -----------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_TOOLS_COMPILE_STATUSLINE_H
#define CONVERTTOSPIRV_TOOLS_COMPILE_STATUSLINE_H

#include "Driver/Progress.h"
#include "mlir/IR/Diagnostics.h"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace mlir::tospirv {

/// From its first second on, keeps a line on standard error that says how far
/// the compiler is. Erases it when destroyed, and before the first diagnostic.
class StatusLine {
public:
  /// The handler that prints diagnostics must be in `context` already.
  StatusLine(MLIRContext &context, const Progress &progress);
  ~StatusLine() { stop(); }

private:
  void draw();
  void stop();

  const Progress &progress;
  std::mutex mutex;
  std::condition_variable stopped;
  bool isStopped = false;
  ScopedDiagnosticHandler diagnostics;
  std::once_flag joined;
  std::thread drawer;
};

} // namespace mlir::tospirv

#endif // CONVERTTOSPIRV_TOOLS_COMPILE_STATUSLINE_H
