//===- Interruption.cpp - Cleaning up after Ctrl-C ------------------------===//

#include "Interruption.h"
#include "Support/Process.h"

#include <mutex>
#include <vector>

namespace fs = std::filesystem;
using namespace mlir::tospirv;
using namespace mlir::tospirv::runtime;

namespace {
/// Holds what an interruption must undo.
class Watcher {
public:
  static Watcher &get() {
    // Never destroyed, because an interruption may come after `main`.
    static auto *watcher = new Watcher;
    return *watcher;
  }

  void push(const std::function<void()> &start, std::function<void()> undo) {
    std::scoped_lock lock(mutex);
    start();
    cleanUps.push_back(std::move(undo));
  }

  void pop() {
    std::scoped_lock lock(mutex);
    if (os::isInterrupted())
      endProcess();
    cleanUps.pop_back();
  }

private:
  Watcher();
  /// Cleans up and ends the process. The caller must hold the mutex, which is
  /// never released, so other threads stop at their next guard.
  [[noreturn]] void endProcess();

  std::mutex mutex;
  std::vector<std::function<void()>> cleanUps;
};
} // namespace

Watcher::Watcher() {
  os::onInterruption([] {
    Watcher &watcher = get();
    std::scoped_lock lock(watcher.mutex);
    watcher.endProcess();
  });
}

void Watcher::endProcess() {
  for (; !cleanUps.empty(); cleanUps.pop_back())
    cleanUps.back()();
  os::exitAsInterrupted();
}

InterruptionGuard::InterruptionGuard(const std::function<void()> &start,
                                     std::function<void()> undo) {
  Watcher::get().push(start, std::move(undo));
}

InterruptionGuard::~InterruptionGuard() { Watcher::get().pop(); }

ScratchDirectory::ScratchDirectory(const char *prefix)
    : guard([&] { directory.emplace(fs::temp_directory_path() / prefix); },
            [this] { remove(); }) {}

// Members are destroyed in reverse order, the guard first. Remove the directory
// before that, so that an interruption cannot leave half of it.
ScratchDirectory::~ScratchDirectory() { remove(); }

void ScratchDirectory::remove() const {
  std::error_code ignored;
  fs::remove_all(getPath(), ignored);
}
