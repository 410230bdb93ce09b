//===- Interruption.cpp - Cleaning up after Ctrl-C ------------------------===//

#include "Interruption.h"

#include <atomic>
#include <csignal>
#include <mutex>
#include <semaphore.h>
#include <thread>
#include <vector>

namespace fs = std::filesystem;
using namespace mlir::tospirv::runtime;

namespace {
/// Waits for a signal, on a thread that lasts as long as the process.
class Watcher {
public:
  static Watcher &get() {
    // Never destroyed, because its thread may outlive `main`.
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
    if (received)
      endProcess();
    cleanUps.pop_back();
  }

private:
  Watcher();
  /// Cleans up and ends the process. The caller must hold the mutex, which is
  /// never released, so other threads stop at their next guard.
  [[noreturn]] void endProcess();

  // A signal handler may use these, but may not take a lock.
  static inline std::atomic<int> received = 0;
  static inline sem_t wakeUp;

  std::mutex mutex;
  std::vector<std::function<void()>> cleanUps;
};
} // namespace

Watcher::Watcher() {
  sem_init(&wakeUp, /*pshared=*/0, /*value=*/0);
  std::thread([this] {
    while (!received)
      sem_wait(&wakeUp);
    std::scoped_lock lock(mutex);
    endProcess();
  }).detach();

  struct sigaction action = {};
  action.sa_handler = [](int number) {
    received = number;
    sem_post(&wakeUp);
  };
  // A second signal ends the process without waiting for the cleaning up.
  action.sa_flags = int(SA_RESETHAND | SA_RESTART);
  for (int number : {SIGINT, SIGTERM}) {
    struct sigaction previous = {};
    sigaction(number, nullptr, &previous);
    if (previous.sa_handler != SIG_IGN)
      sigaction(number, &action, nullptr);
  }
}

void Watcher::endProcess() {
  for (; !cleanUps.empty(); cleanUps.pop_back())
    cleanUps.back()();
  // The handler has been reset, so this has the signal's default effect.
  raise(received);
  // Linux does not deliver such a signal to the first process of a container.
  // Exit with the status that a shell would report for it.
  _Exit(128 + received);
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
