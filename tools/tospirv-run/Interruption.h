//===- Interruption.h - Time to clean up after Ctrl-C -----------*- C++ -*-===//

#ifndef CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_INTERRUPTION_H
#define CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_INTERRUPTION_H

#include <array>
#include <csignal>

namespace mlir::tospirv::runtime {

/// While it lives, the first SIGINT or SIGTERM only interrupts system calls.
/// Its destructor then ends the process by that signal.
class DeferredInterruption {
public:
  DeferredInterruption();
  DeferredInterruption(const DeferredInterruption &) = delete;
  DeferredInterruption &operator=(const DeferredInterruption &) = delete;
  ~DeferredInterruption();

private:
  std::array<struct sigaction, 2> previous = {};
};

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_TOOLS_TOSPIRV_RUN_INTERRUPTION_H
