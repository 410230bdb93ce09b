//===- Process.cpp - Processes on Linux, Android and macOS ----------------===//

#include "Support/Process.h"
#include "Support/Error.h"

#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <fcntl.h>
#include <filesystem>
#include <spawn.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

#ifdef __APPLE__
#include <mach-o/dyld.h>
// No header of macOS declares it.
extern "C" char **environ;
#endif

namespace fs = std::filesystem;
using namespace mlir::tospirv;

static std::string describe(int error) {
  return std::generic_category().message(error);
}

std::vector<std::string> os::startTool(int argc, char **argv) {
  // Without the signal, a write past the limit on a file's size fails as on a
  // full disk, and is reported.
  signal(SIGXFSZ, SIG_IGN);
  return {argv + std::min(argc, 1), argv + argc};
}

//===----------------------------------------------------------------------===//
// Child processes
//===----------------------------------------------------------------------===//

/// Returns a path that leads to this program's file, perhaps through links.
static fs::path getOwnFile() {
#ifdef __APPLE__
  std::array<char, PATH_MAX> path = {};
  uint32_t size = path.size();
  return _NSGetExecutablePath(path.data(), &size) == 0 ? path.data() : "";
#else
  return "/proc/self/exe";
#endif
}

os::ChildProcess::ChildProcess(std::string program,
                               std::vector<std::string> arguments)
    : name(program) {
  std::error_code error;
  fs::path beside = fs::canonical(getOwnFile(), error).replace_filename(name);
  if (!error && fs::exists(beside, error))
    program = beside;
  std::vector<char *> argv = {program.data()};
  for (std::string &argument : arguments)
    argv.push_back(argument.data());
  argv.push_back(nullptr);
  pid_t child = 0;
  if (int failure = posix_spawnp(&child, program.c_str(), nullptr, nullptr,
                                 argv.data(), environ))
    fail(describe(failure));
  handle = child;
}

os::ChildProcess::~ChildProcess() = default;

void os::ChildProcess::wait() {
  int status = 0;
  if (waitpid(pid_t(handle), &status, 0) < 0)
    fail("cannot wait for ", name, ": ", describe(errno));
  if (WIFSIGNALED(status))
    fail(name, " was ended by signal ", WTERMSIG(status));
  if (WEXITSTATUS(status) != 0)
    fail(name, " failed");
}

void os::ChildProcess::kill() {
  // Once the child has been waited for, its ID may be another process's.
  auto child = pid_t(handle);
  if (waitpid(child, nullptr, WNOHANG) == 0 && ::kill(child, SIGKILL) == 0)
    waitpid(child, nullptr, 0);
}

//===----------------------------------------------------------------------===//
// Interruptions
//===----------------------------------------------------------------------===//

// A signal handler can do little safely. So it only notes the signal, and wakes
// a thread through a pipe; macOS has no unnamed semaphores.
static std::atomic<int> received = 0;
static std::array<int, 2> wakeUp;

void os::onInterruption(void (*handler)()) {
  if (pipe(wakeUp.data()) != 0)
    fail("cannot make a pipe: ", describe(errno));
  // If the tool was started with a standard stream closed, the pipe has taken
  // that number, and would get what is printed.
  for (int &end : wakeUp)
    close(std::exchange(end, fcntl(end, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)));
  std::thread([handler] {
    char byte = 0;
    while (read(wakeUp[0], &byte, 1) < 0 && errno == EINTR) {
    }
    if (received)
      handler();
  }).detach();

  struct sigaction action = {};
  action.sa_handler = [](int number) {
    received = number;
    [[maybe_unused]] ssize_t count = write(wakeUp[1], "", 1);
  };
  action.sa_flags = int(SA_RESETHAND | SA_RESTART);
  for (int number : {SIGINT, SIGTERM}) {
    struct sigaction previous = {};
    sigaction(number, nullptr, &previous);
    if (previous.sa_handler != SIG_IGN)
      sigaction(number, &action, nullptr);
  }
}

bool os::isInterrupted() { return received != 0; }

void os::exitAsInterrupted() {
  // The handler has been reset, so this has the signal's default effect.
  raise(received);
  // Linux does not deliver such a signal to the first process of a container.
  // Exit with the status that a shell would report for it.
  _Exit(128 + received);
}
