//===- Process.h - What a tool needs of the operating system ----*- C++ -*-===//
//
// Arguments, child processes and interruptions. These concern the whole
// process, so a library must not use them. Posix/Process.cpp and
// Windows/Process.cpp implement them.
//
//===----------------------------------------------------------------------===//

#ifndef CONVERTTOSPIRV_LIB_SUPPORT_PROCESS_H
#define CONVERTTOSPIRV_LIB_SUPPORT_PROCESS_H

#include <cstdint>
#include <string>
#include <vector>

namespace mlir::tospirv::os {

/// Takes the parameters of `main`, and returns the arguments that follow the
/// program's name. From now on those, `std::cout` and `std::cerr` are UTF-8,
/// and the streams write their bytes unchanged or else fail.
std::vector<std::string> startTool(int argc, char **argv);

/// Another program, which shares this process's standard streams.
class ChildProcess {
public:
  /// Starts the program `name` that is beside this one, or else on the PATH. No
  /// shell is involved, and it gets `arguments` as they are. A failure has only
  /// the system's reason as its message.
  ChildProcess(std::string name, std::vector<std::string> arguments);
  ChildProcess(const ChildProcess &) = delete;
  ChildProcess &operator=(const ChildProcess &) = delete;
  ~ChildProcess();

  /// Waits for it, and fails unless it has succeeded.
  void wait();
  /// Ends it, and returns once it has ended. Another thread may be in `wait`.
  void kill();

private:
  std::string name;
  /// A process ID, or a `HANDLE`.
  intptr_t handle = 0;
};

/// An *interruption* is SIGINT or SIGTERM; on Windows, Ctrl-C, Ctrl-Break or
/// the closing of the console. From now on the first one calls `handler` on
/// another thread, and a second ends the process at once. Call this only once.
void onInterruption(void (*handler)());
/// This is true as soon as there has been one, even before the handler starts.
bool isInterrupted();
/// Ends the process as the interruption would have without a handler.
[[noreturn]] void exitAsInterrupted();

} // namespace mlir::tospirv::os

#endif // CONVERTTOSPIRV_LIB_SUPPORT_PROCESS_H
