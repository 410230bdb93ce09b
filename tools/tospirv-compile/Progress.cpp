//===- Progress.cpp - A status line for long compiles ---------------------===//

#include "Progress.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "llvm/Support/FormatVariadic.h"

#include <sys/ioctl.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::tospirv;
using namespace std::chrono_literals;

static constexpr StringLiteral kEraseLine = "\r\033[K";

class Progress::Watcher final : public PassInstrumentation {
public:
  explicit Watcher(Progress &progress) : progress(progress) {}

  void runBeforePass(Pass *pass, Operation *op) override {
    // The pass manager's adaptors have no argument.
    if (pass->getArgument().empty())
      return;
    std::scoped_lock lock(progress.mutex);
    progress.step = pass->getArgument();
    progress.kernels += progress.step == "tospirv-select-strategy";
  }

  void runAfterPass(Pass *pass, Operation *op) override {
    std::scoped_lock lock(progress.mutex);
    progress.translated += pass->getArgument() == "tospirv-translate";
    if (!op->getParentOp())
      progress.step = "validating and writing";
  }

private:
  Progress &progress;
};

Progress::Progress(MLIRContext &context)
    : diagnostics(&context,
                  [this](Diagnostic &) {
                    stop();
                    return failure(); // The next handler prints it.
                  }),
      drawer(&Progress::draw, this) {}

void Progress::watch(PassManager &pm) {
  pm.addInstrumentation(std::make_unique<Watcher>(*this));
}

/// A line that wraps could not be erased.
static StringRef fitToTerminal(StringRef line) {
  winsize size = {};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  return size.ws_col ? line.take_front(size.ws_col - 1) : line;
}

void Progress::draw() {
  auto start = std::chrono::steady_clock::now();
  std::unique_lock lock(mutex);
  auto waitForStop = [&](std::chrono::milliseconds time) {
    return stopped.wait_for(lock, time, [&] { return isStopped; });
  };
  if (waitForStop(1s))
    return;
  do {
    std::string line = llvm::formatv(
        "{0} s: ", (std::chrono::steady_clock::now() - start) / 1s);
    if (kernels)
      line += llvm::formatv("{0} of {1} kernels, ", translated, kernels);
    line += step;
    llvm::errs() << (kEraseLine + fitToTerminal(line)).str();
  } while (!waitForStop(200ms));
  llvm::errs() << kEraseLine;
}

void Progress::stop() {
  std::call_once(joined, [&] {
    {
      std::scoped_lock lock(mutex);
      isStopped = true;
    }
    stopped.notify_one();
    drawer.join();
  });
}
