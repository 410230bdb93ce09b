//===- Outcomes.h - Which calls in flight have failed -----------*- C++ -*-===//
//
// A kernel that fails a check stores a code in its *status word*, and the
// device goes on. The host sees the code only when that work has finished, and
// by then the application may have made more calls. Those may have used the
// failed call's results, or the state that it has left half updated.
//
// So a failure spreads to every call that is made before the application has
// been told of it. Once it has been *reported*, new calls succeed again, but
// the results of the failed ones can never be read.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_RUNTIME_OUTCOMES_H
#define CONVERTTOSPIRV_LIB_RUNTIME_OUTCOMES_H

#include "Runtime/Array.h"
#include "Runtime/Memory.h"

#include <stdexcept>

namespace mlir::tospirv::runtime {

/// The error of an assertion in a kernel. Its batch has run to its end, so its
/// arrays can still be read.
struct KernelFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// What is known of one call.
struct Outcome {
  struct Failure {
    /// It names the function that failed first.
    std::string message;
    bool isReported = false;
  };

  std::string function;
  /// The call's last submission, once it has made all.
  std::optional<vulkan::Ticket> end = std::nullopt;
  /// Null if it has succeeded, or may yet.
  std::shared_ptr<Failure> failure = nullptr;
};

/// The status words of one batch.
struct StatusCheck {
  vulkan::Ticket ticket;
  /// Where the batch copies them to, `stride` bytes apart.
  std::shared_ptr<Memory> words;
  uint64_t stride;
  /// The kernel that each belongs to, and the owner of those.
  std::vector<const bundle::Kernel *> kernels;
  std::shared_ptr<const void> code;
};

class Outcomes {
public:
  explicit Outcomes(vulkan::Queue &queue) : queue(queue) {}

  /// The submissions between these two make up a call.
  std::shared_ptr<const Outcome> beginCall(std::string function);
  void endCall();
  /// Adds a batch of the present call.
  void watch(StatusCheck check);
  /// Reads the status words of the batches that have finished, and lets go of
  /// their programs.
  void update();

  /// Waits for `ticket`. Then fails, if there is a failure to report.
  void waitAndReport(vulkan::Ticket ticket);
  /// Waits for the calls that write `storage`, and fails if one of them has.
  void checkReadable(const Storage &storage);
  /// Fails if `storage` is the result of a call whose failure is reported.
  static void checkUsable(const Storage &storage);

private:
  struct Call {
    std::shared_ptr<Outcome> outcome;
    std::deque<StatusCheck> checks = {};
  };

  [[noreturn]] void report(Outcome::Failure &failure);

  vulkan::Queue &queue;
  /// Those that may yet fail, oldest first, and the present call.
  std::deque<Call> calls;
  std::shared_ptr<Outcome::Failure> unreported;
};

} // namespace mlir::tospirv::runtime

#endif // CONVERTTOSPIRV_LIB_RUNTIME_OUTCOMES_H
