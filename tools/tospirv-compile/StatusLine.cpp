//===- StatusLine.cpp - A status line for long compiles -------------------===//

#include "StatusLine.h"

#include "llvm/Support/FormatVariadic.h"

#include <sys/ioctl.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::tospirv;
using namespace std::chrono_literals;

static constexpr StringLiteral kEraseLine = "\r\033[K";

StatusLine::StatusLine(MLIRContext &context, const Progress &progress)
    : progress(progress),
      diagnostics(&context,
                  [this](Diagnostic &) {
                    stop();
                    return failure(); // The next handler prints it.
                  }),
      drawer(&StatusLine::draw, this) {}

/// A line that wraps could not be erased.
static StringRef fitToTerminal(StringRef line) {
  winsize size = {};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  return size.ws_col ? line.take_front(size.ws_col - 1) : line;
}

void StatusLine::draw() {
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
    auto [step, kernels, translated] = progress.getStatus();
    if (kernels)
      line += llvm::formatv("{0} of {1} kernels, ", translated, kernels);
    line += step;
    llvm::errs() << (kEraseLine + fitToTerminal(line)).str();
  } while (!waitForStop(200ms));
  llvm::errs() << kEraseLine;
}

void StatusLine::stop() {
  std::call_once(joined, [&] {
    {
      std::scoped_lock lock(mutex);
      isStopped = true;
    }
    stopped.notify_one();
    drawer.join();
  });
}
